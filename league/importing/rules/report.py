"""What an organiser says about a file, and what they are told about it. The wizard stores both between its pages."""

from collections import Counter
from dataclasses import asdict, dataclass, field, fields, replace
from operator import attrgetter
from typing import NamedTuple

from league.importing.rules.corrections import MOST_ROWS_OFFERED, BadRow, Correction, Corrections
from league.importing.rules.sheets import Column, Finish, Question, RowError, SkippedRow
from league.infra.text import is_id
from ratings.errors import Refused
from ratings.translation import gettext as _

KEEP, REPLACE, SEPARATE = "keep", "replace", "separate"
SKIP, COUNT = "skip", "count"
FILL_IN, CORRECT = "fill-in", "correct"
NONE, ALL = "none", "all"
DESTINATION = "destination"
"""The option of a question that choosing another competition settles."""

# Fewer dateless results than this may well repeat by chance, even in the same order.
TELLING_RUN = 10
MAX_LISTED = 10
SUMMED = (
    *("added", "fixtures", "known", "of_other_seasons", "removed", "filled_in", "put_right", "overlooked"),
    *("identical", "skipped_count", "corrected", "skipped_errors", "answered_earlier", "bad_row_count"),
)
JOINED = ("notes", "skipped", "newcomers", "similar")


@dataclass(frozen=True, kw_only=True)
class Reading:
    """The organiser's answers about how to read a sheet, which stay valid as it grows."""

    columns: dict[str, list[str]] = field(default_factory=dict)
    date_order: str | None = None
    split: str | None = None
    encoding: str | None = None
    wins: str | None = None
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
    old_rows: str | None = None
    """`KEEP`, `FILL_IN` or `CORRECT` the matches whose rows say more than they do."""
    competition_column: str | None = None
    bad_rows: str | None = None
    """`SKIP` all those that have no other answer."""
    corrections: Corrections = field(default_factory=dict)
    respellings: dict[str, str] = field(default_factory=dict)
    """A faulty cell's text, and what to read in its place in any bad row."""

    @property
    def reading(self) -> Reading:
        return Reading(**{each.name: getattr(self, each.name) for each in fields(Reading)})

    def completed_by(self, earlier: Reading) -> "Choices":
        answers = {name: getattr(self, name) or answer for name, answer in asdict(earlier).items()}
        if self.columns == {"ignore": [self.competition_column]}:  # Splitting by game says that much by itself.
            answers["columns"] = earlier.columns or self.columns
        return replace(self, **answers)


def row_numbers(text: str) -> set[int]:
    numbers = text.replace(",", " ").split()
    if not (numbers and all(map(is_id, numbers))):
        raise Refused(_("--rematches takes none, all, or row numbers such as 4,7."))
    return set(map(int, numbers))


class Amendment(NamedTuple):
    """How an import changed a match that was there already, side by side."""

    before: tuple[Finish, ...]
    after: tuple[Finish, ...]


Amendments = dict[int, Amendment]
"""By the match's id."""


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

    @property
    def is_about_reading(self) -> bool:
        return self.option in ("columns", "map", "wins", "date_order", "split")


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
    name: str = ""
    slug: str = ""
    parts: list["Report"] = field(default_factory=list)
    """If the sheet is split by game, a report for each competition, with its `name` and `slug`. This one sums them."""
    column_of_games: str | None = None
    """The heading by which the sheet could be split."""
    learnt: dict[str, str] = field(default_factory=dict)
    """The options that a new competition took from the sheet."""
    added: int = 0
    fixtures: int = 0
    """How many of those added have no result yet."""
    known: int = 0
    of_other_seasons: int = 0
    removed: int = 0
    filled_in: int = 0
    put_right: int = 0
    overlooked: int = 0
    """Rows that an earlier version did not read, and that stay out."""
    identical: int = 0
    is_archive: bool = False
    is_rated: bool = True
    has_figure: bool = True
    columns: list[Column] = field(default_factory=list)
    sample: list[list[str]] = field(default_factory=list)
    worksheets: list[str] = field(default_factory=list)
    notes: list[str] = field(default_factory=list)
    skipped: list[SkippedRow] = field(default_factory=list)
    skipped_count: int = 0
    corrected: list[Correction] = field(default_factory=list)
    skipped_errors: list[RowError] = field(default_factory=list)
    """Those of the bad rows that were skipped."""
    answered_earlier: int = 0
    """How many rows were corrected or skipped as an earlier import was told."""
    bad_rows: list[BadRow] = field(default_factory=list)
    """The first of those that still need an answer."""
    bad_row_count: int = 0
    misspellings: dict[str, int] = field(default_factory=dict)
    """With the number of bad rows that have each."""
    newcomers: list[str] = field(default_factory=list)
    similar: list[tuple[str, str]] = field(default_factory=list)
    respelt: dict[str, str] = field(default_factory=dict)
    """Names in the file, and the players whom they were read as, where the organiser can say otherwise."""
    questions: list[Asked] = field(default_factory=list)
    table: list[Line] = field(default_factory=list)
    ladders: list["Report"] = field(default_factory=list)
    """The `name`, `slug` and `table` of any ladder that the competition counts for."""
    revision: int | None = None
    """The competition's, when the table was worked out."""
    is_stale: bool = False
    """An earlier preview was confirmed, but no longer held."""
    obstacle: Obstacle | None = None

    @property
    def skipped_bad_rows(self) -> int:
        return len({each.row for each in self.skipped_errors})

    @property
    def has_changes(self) -> bool:
        """Whether anyone in the table has a rating already."""
        return any(line.change is not None for line in self.table)

    def add_part(self, part: "Report") -> None:
        self.parts.append(part)
        for name in SUMMED:
            setattr(self, name, getattr(self, name) + getattr(part, name))
        for name in JOINED:
            setattr(self, name, list(dict.fromkeys([*getattr(self, name), *getattr(part, name)])))
        self.skipped.sort()
        self.skipped_errors.sort()
        if len(self.parts) > 1:
            self.skipped_count -= len(set(part.skipped) & set(self.parts[0].skipped))  # Such as a title.
        self.bad_rows = sorted(self.bad_rows + part.bad_rows, key=attrgetter("number"))[:MOST_ROWS_OFFERED]
        self.misspellings = dict(Counter(self.misspellings) + Counter(part.misspellings))
        self.respelt |= part.respelt
        self.columns, self.sample = self.columns or part.columns, self.sample or part.sample
        # One answer serves every part.
        for asked in part.questions:
            message = f"{part.name}. {asked.message}"
            if same := next((each for each in self.questions if each.option == asked.option), None):
                same.message, same.answers = f"{same.message}\n{message}", same.answers | asked.answers
                same.rows = same.rows | asked.rows
            else:
                self.questions.append(replace(asked, message=message))

    def treats_rows_like(self, earlier: "Report") -> bool:
        facts = attrgetter(
            "added", "known", "removed", "filled_in", "put_right", "skipped_errors", "respelt", "questions"
        )
        return facts(self) == facts(earlier) and set(self.newcomers) <= set(earlier.newcomers)

    def has_the_table_of(self, other: "Report") -> bool:
        facts = attrgetter("name", "rating", "played")
        return list(map(facts, self.table)) == list(map(facts, other.table))
