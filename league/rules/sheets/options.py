"""What the reader must be told, and what an organiser may tell it."""

from collections.abc import Collection, Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from datetime import date, tzinfo

from ratings.errors import Refused
from ratings.translation import gettext as _

OF_A_MATCH = ("played_at", "side_a", "side_b", "sides", "score_a", "score_b", "score", "winner", "loser", "draw")
OF_A_PLAYER = ("match", "team", "player", "team_score")
FIELDS = (*OF_A_MATCH, "decider", "outcome", *OF_A_PLAYER, "ignore")


@dataclass(frozen=True, kw_only=True)
class Options:
    today: date
    zone: tzinfo
    known_names: Collection[str] = ()
    teams: bool = False
    # Field to columns, each by heading, letter or number. Fields left out are recognised; an empty one is not read.
    columns: Mapping[str, Sequence[str]] = field(default_factory=dict)
    date_order: str | None = None
    split: str | None = None
    encoding: str | None = None
    worksheet: str | None = None

    def __post_init__(self) -> None:
        for name in self.columns:
            if name not in FIELDS:
                raise Refused(
                    _("--map has no field “%(name)s”. The fields are %(fields)s.")
                    % {"name": name, "fields": ", ".join(FIELDS)}
                )
        if self.date_order not in (None, "dmy", "mdy"):
            raise Refused(_("--date-order is dmy (day first) or mdy (month first)."))


def parse_column_map(pairs: Iterable[str]) -> dict[str, list[str]]:
    """Turn `side_a=Red 1,Red 2` and its like into `Options.columns`."""
    columns: dict[str, list[str]] = {}
    for pair in pairs:
        name, equals, headings = pair.partition("=")
        if not equals:
            raise Refused(_("--map takes FIELD=COLUMN, such as side_a=Home, not “%(pair)s”.") % {"pair": pair})
        columns.setdefault(name.strip(), []).extend(filter(None, map(str.strip, headings.split(","))))
    return columns
