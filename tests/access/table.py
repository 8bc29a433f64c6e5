"""The words that the table of routes is written in.

Each `area_*.py` has `ROUTES`, and may have `furnish(site)`, which adds to the site and returns more values for the
`{placeholders}` in addresses. Give whatever is private a name with `PRIVATE` in it.
"""

from typing import NamedTuple

PRIVATE = "Hush"
"""In every name that only `VIEWERS` may see. Search for “ush”, since pages repeat what was asked."""
CONFIDENTIAL = "Whisper"
"""In whatever only `STAFF` may see, such as reasons."""

NOBODY = frozenset()
ADMINISTRATOR = frozenset({"administrator"})
STAFF = ADMINISTRATOR | {"organiser"}
ANY_ORGANISER = STAFF | {"other organiser"}
PLAYER, OPPONENT = frozenset({"player"}), frozenset({"opponent"})
PLAYERS = PLAYER | OPPONENT
MEMBERS = STAFF | PLAYERS
VIEWERS = MEMBERS | {"link holder"}
SIGNED_IN = MEMBERS | {"outsider", "other organiser"}
ANYONE = SIGNED_IN | {"link holder", "stranger"}


class Route(NamedTuple):
    address: str
    allowed: frozenset
    """Everyone else must be turned away, and change nothing."""
    method: str = "GET"
    body: dict | None = None
    works: bool = True
    """If not, those who are allowed may be turned away too, say because there is nothing to undo."""
    admits: bool = False
    """The address holds a secret, which shows the competition to whoever has it."""


def post(address, allowed, body=None, **options):
    return Route(address, allowed, "POST", body, **options)


def put(address, allowed, body=None, **options):
    return Route(address, allowed, "PUT", body, **options)


def model_pages(model, listing, owners, *, app="league", row=None):
    """Django's six addresses for a model. `owners` may open the row whose placeholder is the model's name."""
    root, row = f"/admin/{app}/{model}/", row or f"{{{model}}}"
    rows = [Route(f"{root}{row}/{page}", owners, works=False) for page in ("", "change/", "delete/", "history/")]
    return [Route(root, listing), Route(f"{root}add/", listing, works=False), *rows]


def row_pages(model, allowed, *pages, works=True):
    return [Route(f"/admin/league/{model}/{{{model}}}/{page}/", allowed, works=works) for page in pages]
