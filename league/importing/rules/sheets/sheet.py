"""The options for reading a sheet, and what it says once it has been read."""

from collections import defaultdict
from collections.abc import Collection, Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from datetime import date, datetime, tzinfo
from enum import Enum, StrEnum
from itertools import groupby
from typing import TYPE_CHECKING, Literal, NamedTuple

from league.core.rules.sports import Scoring
from ratings.errors import Refused
from ratings.events import Details, Score
from ratings.translation import gettext as _

if TYPE_CHECKING:
    from league.importing.rules.sheets.grid import Edits, Grid

OF_A_MATCH = ("played_at", "side_a", "side_b", "sides", "score_a", "score_b", "score", "winner", "loser", "draw")
OF_MANY_SIDES = ("ranking", "entrants", "entrant_scores", "points", "place")
OF_A_PLAYER = ("match", "team", "player", "team_score")
FIELDS = (*OF_A_MATCH, "sets", "seat", "decider", "outcome", "neutral", *OF_MANY_SIDES, *OF_A_PLAYER, "ignore")
HIGHEST, LOWEST = "highest", "lowest"
BETWEEN_PAIRS = "; "
MAX_QUOTED_ROWS = 100
MAX_LISTED_RUNS = 200
WALKOVER, RETIREMENT = "W/O", "Retired"
"""The outcomes of rows whose score says so."""


@dataclass(frozen=True, kw_only=True)
class Options:
    today: date
    zone: tzinfo
    known_names: Collection[str] = ()
    teams: bool = False
    scoring: Scoring | None = None  # If it is settled. Otherwise the sheet may show that the lowest score wins.
    # Field to columns, each by heading, letter or number. Fields left out are recognised; an empty one is not read.
    columns: Mapping[str, Sequence[str]] = field(default_factory=dict)
    date_order: str | None = None
    wins: str | None = None  # `HIGHEST`, `LOWEST`, or the value in a column of results that means side A won.
    split: str | None = None
    encoding: str | None = None
    worksheet: str | None = None
    edits: "Edits" = field(default_factory=dict)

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


def parse_answer(answer: str) -> dict[str, list[str]]:
    """An answer to a question about columns, which may map several fields at once."""
    return parse_column_map(filter(None, answer.split(BETWEEN_PAIRS)))


class Winner(StrEnum):
    A = "a"
    B = "b"
    DRAW = "draw"

    @classmethod
    def by_places(cls, a: int, b: int) -> "Winner":
        return cls.A if a < b else cls.B if b < a else cls.DRAW

    @property
    def opposite(self) -> "Winner":
        return {Winner.A: Winner.B, Winner.B: Winner.A}.get(self, self)


class Finish(NamedTuple):
    """How one side finished: a `Side` without its players."""

    place: int
    score: Score | None = None
    details: Details | None = None


class Result(NamedTuple):
    """The sides' names and finishes are kept apart, because many rows can then share one tuple of finishes."""

    row: int
    played_at: datetime | None  # Local midnight when the row gives only a day.
    has_time: bool
    line_ups: tuple[tuple[str, ...], ...]
    finishes: tuple[Finish, ...]
    outcome: str | None
    # A hash of the row's content and of how many equal rows came before, so it is unique within a sheet.
    fingerprint: int

    @property
    def names(self) -> tuple[str, ...]:
        return sum(self.line_ups, ())


class Traits(NamedTuple):
    """What a sheet shows of its sport, for a competition that is made for it."""

    lowest_wins: bool = False
    negative_scores: bool = False
    times: bool = False
    most_sides: int = 2
    has_sets: bool = False
    first_side: Literal["", "home", "white"] = ""


class Fixture(NamedTuple):
    """A row with two sides and no result yet."""

    row: int
    played_at: datetime | None
    has_time: bool
    side_a: tuple[str, ...]
    side_b: tuple[str, ...]


class Reason(Enum):
    """Why a row is not imported."""

    OUTSIDE, TITLE, HEADER, RULER, TOTAL, STANDINGS, REMARK, BYE, REPEAT, IGNORED, UNPLAYED, SPOILT = range(12)

    def __str__(self) -> str:
        return {
            Reason.OUTSIDE: _("Not under a header of results"),
            Reason.TITLE: _("A title"),
            Reason.HEADER: _("A header"),
            Reason.RULER: _("A dividing line"),
            Reason.TOTAL: _("A total"),
            Reason.STANDINGS: _("Part of a table of standings"),
            Reason.REMARK: _("Does not name two sides"),
            Reason.BYE: _("A bye"),
            Reason.REPEAT: _("Only repeats a match from another row"),
            Reason.IGNORED: _("In a table that you chose to leave out"),
            Reason.UNPLAYED: _("No result yet"),
            Reason.SPOILT: _("Another row of this match has an error"),
        }[self]


class Omission(NamedTuple):
    """A row that is not empty, and is neither the header nor a result, a fixture or an error."""

    row: int
    reason: Reason
    text: str


class SkippedRow(NamedTuple):
    """A line of the report, about one row or about it and others like it."""

    row: int
    text: str


class Column(NamedTuple):
    heading: str
    field: str | None  # None when the column was ignored.


@dataclass(frozen=True, kw_only=True)
class Sheet:
    results: Sequence[Result]
    fixtures: list[Fixture]
    traits: Traits
    omissions: list[Omission]
    # A decider is no part of a fingerprint, so the results with these fingerprints may have had another winner.
    decidable: set[int]
    identical_rows: int  # Results that repeat an earlier one.
    names: list[str]  # Everyone with a result, in the order the file first names them.
    columns: list[Column]
    sample: list[list[str]]
    notes: list[str]  # What the reader worked out for itself, in sentences for the organiser.
    worksheet: str | None
    worksheets: list[str]
    grid: "Grid"
    headers: list[tuple[int, list[str]]]  # From which row on each header holds, in order.

    def headings_at(self, row: int) -> list[str]:
        """The headings above a row of the grid. It may have more cells than that."""
        return next((header for start, header in reversed(self.headers) if start <= row), [])

    @property
    def skipped(self) -> list[SkippedRow]:
        return self.list_skipped(with_fixtures=False)

    def list_skipped(self, *, with_fixtures: bool) -> list[SkippedRow]:
        """The first rows are quoted one by one. The rest are listed by their numbers, in a line for each reason."""
        unplayed = [
            Omission(each.row, Reason.UNPLAYED, f"{' + '.join(each.side_a)} – {' + '.join(each.side_b)}")
            for each in (self.fixtures if with_fixtures else ())
        ]
        omissions = sorted(self.omissions + unplayed, key=lambda each: each.row)
        lines = [SkippedRow(row, f"{reason}: “{text}”") for row, reason, text in omissions[:MAX_QUOTED_ROWS]]
        others = defaultdict(list)
        for each in omissions[MAX_QUOTED_ROWS:]:
            others[each.reason].append(each.row)
        for reason, (first, *rest) in others.items():
            text = _("%(reason)s. The same goes for these rows: %(rows)s") if rest else "%(reason)s."
            lines.append(SkippedRow(first, text % {"reason": reason, "rows": _runs(rest)}))
        return lines


def _runs(rows: list[int]) -> str:
    """As in 3, 7–12, 15."""
    runs = [[row for _index, row in run] for _gap, run in groupby(enumerate(rows), lambda each: each[1] - each[0])]
    written = [f"{run[0]}–{run[-1]}" if run[1:] else str(run[0]) for run in runs[:MAX_LISTED_RUNS]]
    return ", ".join(written + ["…"] * (len(runs) > MAX_LISTED_RUNS))
