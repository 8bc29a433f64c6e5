"""What an organiser says about a file, and what they are told about it. The wizard stores both between its pages."""

from dataclasses import asdict, dataclass, field, fields, replace
from typing import NamedTuple

from league.rules.sheets import Column, RowError, SkippedRow

KEEP, REPLACE = "keep", "replace"
SKIP, COUNT = "skip", "count"


@dataclass(frozen=True, kw_only=True)
class Reading:
    """The answers that hold for a sheet however it grows."""

    columns: dict[str, list[str]] = field(default_factory=dict)
    date_order: str | None = None
    split: str | None = None
    encoding: str | None = None
    other_seasons: str | None = None
    """`SKIP` or `COUNT` the rows that may be another season's. This answer holds for one season only."""


@dataclass(frozen=True, kw_only=True)
class Choices(Reading):
    worksheet: str | None = None
    changed_rows: str | None = None
    """`KEEP` or `REPLACE` the matches of rows that a known sheet no longer has."""
    same: dict[str, str] = field(default_factory=dict)
    """A spelling in the file, and the name that it stands for."""

    @property
    def reading(self) -> Reading:
        return Reading(**{each.name: getattr(self, each.name) for each in fields(Reading)})

    def completed_by(self, earlier: Reading) -> "Choices":
        return replace(self, **{name: getattr(self, name) or answer for name, answer in asdict(earlier).items()})


class Line(NamedTuple):
    rank: int | None
    name: str
    rating: int
    played: int
    change: int | None


@dataclass(kw_only=True)
class Obstacle:
    """Why a file cannot be imported as it stands. `option` names the choice that would settle it, if one would."""

    message: str
    option: str = ""
    answers: dict[str, str] = field(default_factory=dict)
    errors: list[RowError] = field(default_factory=list)
    unlisted: int = 0


@dataclass(kw_only=True)
class Report:
    added: int = 0
    fixtures: int = 0
    """How many of those added have no result yet."""
    known: int = 0
    of_other_seasons: int = 0
    removed: int = 0
    identical: int = 0
    is_archive: bool = False
    is_rated: bool = True
    columns: list[Column] = field(default_factory=list)
    sample: list[list[str]] = field(default_factory=list)
    worksheets: list[str] = field(default_factory=list)
    notes: list[str] = field(default_factory=list)
    skipped: list[SkippedRow] = field(default_factory=list)
    skipped_count: int = 0
    newcomers: list[str] = field(default_factory=list)
    similar: list[tuple[str, str]] = field(default_factory=list)
    table: list[Line] = field(default_factory=list)
    obstacle: Obstacle | None = None
