"""What an organiser says about a file, and what they are told about it. The wizard stores both between its pages."""

from dataclasses import asdict, dataclass, field, fields, replace
from operator import attrgetter
from typing import NamedTuple

from league.importing.rules.sheets import Column, Question, RowError, SkippedRow
from league.infra.text import is_id
from ratings.errors import Refused
from ratings.translation import gettext as _

KEEP, REPLACE, SEPARATE = "keep", "replace", "separate"
SKIP, COUNT = "skip", "count"
NONE, ALL = "none", "all"
DESTINATION = "destination"
"""The option of a question that choosing another competition settles."""

# Fewer dateless results than this may well repeat by chance, even in the same order.
TELLING_RUN = 10
MAX_LISTED = 10


@dataclass(frozen=True, kw_only=True)
class Reading:
    """The organiser's answers about how to read a sheet, which stay valid as it grows."""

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
    """`KEEP` or `REPLACE` the matches of rows that a known sheet no longer has. A dateless one may be `SEPARATE`."""
    rematches: str | None = None
    """Which count, of the rows that equal stored matches: `NONE`, `ALL`, or row numbers with commas between them."""
    same: dict[str, str] = field(default_factory=dict)
    """A spelling in the file, and the name that it stands for."""

    @property
    def reading(self) -> Reading:
        return Reading(**{each.name: getattr(self, each.name) for each in fields(Reading)})

    def completed_by(self, earlier: Reading) -> "Choices":
        return replace(self, **{name: getattr(self, name) or answer for name, answer in asdict(earlier).items()})


def row_numbers(text: str) -> set[int]:
    numbers = text.replace(",", " ").split()
    if not (numbers and all(map(is_id, numbers))):
        raise Refused(_("--rematches takes none, all, or row numbers such as 4,7."))
    return set(map(int, numbers))


class Line(NamedTuple):
    rank: int | None
    name: str
    rating: int | float
    played: int
    change: int | float | None


@dataclass(kw_only=True)
class Obstacle:
    """Why a file cannot be imported as it stands. `option` names the choice that would settle it, if one would."""

    message: str
    option: str = ""
    answers: dict[str, str] = field(default_factory=dict)
    errors: list[RowError] = field(default_factory=list)
    unlisted: int = 0


@dataclass(kw_only=True)
class Asked:
    """A question about which rows count. It stays in the report once it is answered, so the answer can be changed."""

    message: str
    option: str
    answers: dict[str, str]
    answer: str | None
    rows: dict[int, str] = field(default_factory=dict)
    """Those that can be answered for one by one."""

    def require_answer(self) -> None:
        if self.answer is None:
            raise Question(self.message, option=self.option, choices=self.answers)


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
    respelt: dict[str, str] = field(default_factory=dict)
    """Names in the file, and the players whom they were read as, where the organiser can say otherwise."""
    questions: list[Asked] = field(default_factory=list)
    table: list[Line] = field(default_factory=list)
    revision: int | None = None
    """The competition's, when the table was worked out."""
    is_stale: bool = False
    """An earlier preview was confirmed, but no longer held."""
    obstacle: Obstacle | None = None

    def treats_rows_like(self, earlier: "Report") -> bool:
        facts = attrgetter("added", "known", "removed", "respelt", "questions")
        return facts(self) == facts(earlier) and set(self.newcomers) <= set(earlier.newcomers)

    def has_the_table_of(self, other: "Report") -> bool:
        facts = attrgetter("name", "rating", "played")
        return list(map(facts, self.table)) == list(map(facts, other.table))
