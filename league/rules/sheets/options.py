"""What the reader must be told, and what an organiser may tell it."""

from collections.abc import Collection, Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from datetime import date, tzinfo

from ratings.errors import Refused

FIELDS = {
    "played_at": "date and time",
    "side_a": "side A",
    "side_b": "side B",
    "sides": "both sides, as in Ada v Bo",
    "score_a": "side A's score",
    "score_b": "side B's score",
    "score": "score or sets",
    "winner": "winner",
    "loser": "loser",
    "draw": "whether the winner and the loser in fact drew",
    "outcome": "outcome",
    "match": "match that the row belongs to",
    "team": "side that the row belongs to",
    "player": "player",
    "team_score": "score of the row's side",
}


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
                raise Refused(f"--map has no field “{name}”. The fields are {', '.join(FIELDS)}.")
        if self.date_order not in (None, "dmy", "mdy"):
            raise Refused("--date-order is dmy (day first) or mdy (month first).")


def parse_column_map(pairs: Iterable[str]) -> dict[str, list[str]]:
    """Turn `side_a=Red 1,Red 2` and its like into `Options.columns`."""
    columns: dict[str, list[str]] = {}
    for pair in pairs:
        name, equals, headings = pair.partition("=")
        if not equals:
            raise Refused(f"--map takes FIELD=COLUMN, such as side_a=Home, not “{pair}”.")
        columns.setdefault(name.strip(), []).extend(filter(None, map(str.strip, headings.split(","))))
    return columns
