"""What a sheet says, once it has been read."""

from dataclasses import dataclass
from datetime import datetime
from enum import StrEnum
from typing import NamedTuple

WALKOVER = "W/O"
"""The outcome of a row that has a walkover for its score."""


class Winner(StrEnum):
    A = "a"
    B = "b"
    DRAW = "draw"

    @property
    def opposite(self) -> "Winner":
        return {Winner.A: Winner.B, Winner.B: Winner.A}.get(self, self)


class Result(NamedTuple):
    row: int
    played_at: datetime | None  # Local midnight when the row gives only a day.
    has_time: bool
    side_a: tuple[str, ...]
    side_b: tuple[str, ...]
    score_a: int | None
    score_b: int | None
    winner: Winner
    outcome: str | None
    fingerprint: int  # Of what the row says and how often that was said before, so unique within a sheet.


class Fixture(NamedTuple):
    """A row with two sides and no result yet."""

    row: int
    played_at: datetime | None
    has_time: bool
    side_a: tuple[str, ...]
    side_b: tuple[str, ...]


class SkippedRow(NamedTuple):
    """A row with neither a result nor two sides: a subtitle, a footnote or a bye."""

    row: int
    text: str


class Column(NamedTuple):
    heading: str
    field: str | None  # None when the column was ignored.


@dataclass(frozen=True, kw_only=True)
class Sheet:
    results: list[Result]
    fixtures: list[Fixture]
    skipped: list[SkippedRow]
    identical_rows: int  # Results that repeat an earlier one.
    names: list[str]  # Everyone with a result, in the order the file first names them.
    columns: list[Column]
    sample: list[list[str]]
    notes: list[str]  # What the reader worked out for itself, in sentences for the organiser.
    worksheet: str | None
    worksheets: list[str]
