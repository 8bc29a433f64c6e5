"""The admin's forms, as an organiser sends them: the preview, and then saving what it showed."""

from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from typing import Any, NamedTuple

from benchmarks.comparing import Comparison, Work, compare, tabulate
from benchmarks.pages import HISTORY, ROSTER
from benchmarks.sites import Site
from benchmarks.visiting import client_of, forget, send, undone

# isort: split

from tests.access.site import ADA, BOB

SEASON = "/admin/league/competition/{competition}"
DUEL = {"side1-1-name": ADA, "side1-score": 11, "side2-1-name": BOB, "side2-score": 5}


class Action(NamedTuple):
    label: str
    address: str
    filled: dict[str, Any]
    """What is changed in the form as it first appears."""
    preview_reads: str = ""
    saving_reads: str = ""
    role: str = "organiser"


ACTIONS = [
    Action("Enter a match", SEASON + "/enter-match/", DUEL),
    Action("Correct a recent match", "/admin/league/match/{match}/change/", DUEL, ROSTER),
    Action("Void a recent match", SEASON + "/void/?match={match}", {}, ROSTER),
    Action("Adjust a rating", SEASON + "/adjust/", {"player": ADA, "amount": 5, "reason": "Bonus"}, ROSTER),
    Action("Change K", SEASON + "/rules/", {"transfer_k": 23}, HISTORY),
    Action("Change the tiers", SEASON + "/tiers/", {}),
    Action("Force a replay", SEASON + "/replay/", {}),
    Action("Replace the view link", SEASON + "/view-link/", {}),
    Action("Add a player", "/admin/league/player/add/", {"name": "Newcomer"}),
    Action("Rename a player", "/admin/league/player/{casual}/change/", {"name": "Renamed"}, role="administrator"),
    Action("Anonymise a player", "/admin/league/merge/anonymise/?player={casual}", {}, "", HISTORY, "administrator"),
]


def comparisons(sites: Sequence[Site], action: Action) -> Iterator[Comparison]:
    bodies: dict[Site, dict[str, Any]] = {}
    for site in sites:
        site.enter()
        blank = send(client_of(site, action.role), "GET", action.address.format(**site.values)).context_data
        shown = {field.html_name: field.value() for field in blank.get("form") or ()}
        bodies[site] = {name: value for name, value in shown.items() if value is not None} | action.filled

    def post(*, saving: bool) -> Work:
        @contextmanager
        def work(site: Site) -> Iterator[Callable[[], object]]:
            client, responses = client_of(site, action.role), []
            address, body = action.address.format(**site.values), bodies[site] | ({"_save": "1"} if saving else {})
            forget()
            with undone():
                yield lambda: responses.append(send(client, "POST", address, body))
            if saving:
                assert responses[0].status_code == 302, f"{action.label} was not saved"
            else:
                bodies[site]["_seen"] = responses[0].context_data["review"].token

        return work

    if getattr(blank.get("question"), "propose", None):
        yield compare(f"{action.label}: preview", sites, post(saving=False), action.preview_reads)
    yield compare(f"{action.label}: save", sites, post(saving=True), action.saving_reads)


def run(sites: Sequence[Site], only: str) -> None:
    def everything() -> Iterator[Comparison]:
        for action in ACTIONS:
            yield from comparisons(sites, action) if only in action.label else ()

    tabulate("Admin actions", everything())
