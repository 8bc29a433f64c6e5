"""The rows under one header, without the rulers, totals and standings among them."""

import re
import sys
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property, lru_cache
from itertools import chain, islice, zip_longest
from string import digits

from league.core.rules.sports import Scoring
from league.importing.rules.sheets.date_notation import looks_like_date
from league.importing.rules.sheets.errors import Question, column_letter, printable
from league.importing.rules.sheets.grid import Grid, Row
from league.importing.rules.sheets.headings import STANDINGS_HEADINGS, heads_standings
from league.importing.rules.sheets.sheet import OF_MANY_SIDES, Column, Reason
from league.importing.rules.sheets.vocabulary import HEADING_WORDS, MONTHS, TALLIES, TOTALS, plain
from ratings.translation import gettext as _

SURVEYED_ROWS = 500
SAMPLE_ROWS = 8
CACHED_NAMES = 50_000
END = sys.maxsize
WHOLE_ROW = slice(0, None)
TOTAL = re.compile(rf"\s*({'|'.join(TOTALS)})\b", re.IGNORECASE)
WHAT_IS_TOTALLED = {*TOTALS, *HEADING_WORDS, *TALLIES, *MONTHS, "grand", "matches", "conceded", "per", "so", "far"}
RULER = re.compile(r"[-–—─═=_*~+|:.`\s]*")


@dataclass(frozen=True)
class Block:
    """Some of a grid's rows, and some of their cells."""

    grid: Grid
    spans: Sequence[range]
    window: slice = field(default_factory=lambda: WHOLE_ROW)

    @classmethod
    def below(cls, grid: Grid, row: int) -> "Block":
        return cls(grid, [range(row + 1, END)])

    def __iter__(self) -> Iterator[Row]:
        rows = chain.from_iterable(self._runs())
        return rows if self.window == WHOLE_ROW else ((number, cells[self.window]) for number, cells in rows)

    def _runs(self) -> Iterator[Iterable[Row]]:
        rows = iter(self.grid)
        row = next(rows, None)
        for span in self.spans:
            while row and row[0] < span.stop:
                if row[0] >= span.start:
                    yield chain([row], rows) if span.stop == END else [row]
                row = next(rows, None)


@dataclass(frozen=True, eq=False)
class Table:
    header: list[str]
    source: Iterable[Row]  # Can be iterated any number of times.
    header_row: int = 0
    worksheet: str | None = None
    fields: Mapping[str, Sequence[int]] = field(default_factory=dict)
    scoring: Scoring = field(default_factory=Scoring)
    number: int = 0  # From 1, if the sheet has several tables.
    # Filled in as the table is read, for the report.
    passed_over: dict[int, Reason] = field(default_factory=dict, init=False)
    joined_rows: list[int] = field(default_factory=list, init=False)  # Read as part of another row's match.

    def __iter__(self) -> Iterator[Row]:
        """The rows that say something, none narrower than the header."""
        width = len(self.header)
        probe = self._name_columns[0] if self._name_columns else 0
        heading = re.escape(self.header[probe].strip()[:3]) or "$"
        unlike_a_name = re.compile(rf"[\W_]*($|{heading}|{'|'.join(TOTALS)})", re.IGNORECASE).match

        # Looking closely at every row would take as long as reading it.
        @lru_cache(CACHED_NAMES)
        def is_suspect(cell: str) -> bool:
            return bool(unlike_a_name(cell)) or cell.strip(" .").lower() in STANDINGS_HEADINGS

        standings_go_on_at = 0
        for row in self.source:
            number, cells = row
            if len(cells) < width:
                cells += [""] * (width - len(cells))
            in_standings = number == standings_go_on_at
            if in_standings or is_suspect(cells[probe]) or (cells[0][:1] not in digits and TOTAL.match(cells[0])):
                if not any(map(str.strip, cells)):
                    continue
                reason = self._furniture(cells)
                starts_standings = cells[probe].strip(" .").lower() in STANDINGS_HEADINGS and heads_standings(cells)
                if not reason and (starts_standings or (in_standings and not self._is_dated_match(cells))):
                    reason = Reason.STANDINGS
                if reason is Reason.STANDINGS or (in_standings and reason is Reason.RULER):
                    standings_go_on_at = number + 1
                if reason:
                    self.passed_over[number] = reason
                    continue
            yield row

    @cached_property
    def sides(self) -> tuple[list[int], list[int]]:
        if many := self.fields.get("ranking") or self.fields.get("entrants"):
            return list(many[:1]), list(many[1:])
        a, b = ("side_a", "side_b") if self.fields.get("side_a") else ("winner", "loser")
        return list(self.fields.get(a, ())), list(self.fields.get(b, ()))

    @property
    def whereabouts(self) -> str:
        return _("Table %(number)s has its header in row %(row)s.") % {"number": self.number, "row": self.header_row}

    def values(self, *columns: int) -> Iterator[str]:
        return (value for _row, cells in self for column in columns if (value := cells[column].strip()))

    @cached_property
    def first_rows(self) -> list[list[str]]:
        return [cells for _row, cells in islice(self, SURVEYED_ROWS)]

    @cached_property
    def headings(self) -> list[str]:
        """A name for each column that tells it from the others, even where the header is blank or repeats itself."""
        names = [printable(cell) for cell in self.header]
        names = [
            name if name and names.count(name) == 1 else f"{name} ({column_letter(index)})".lstrip()
            for index, name in enumerate(names)
        ]
        numbered = _("%(heading)s (table %(number)s)") if self.number else "%(heading)s"
        return [numbered % {"heading": name, "number": self.number} for name in names]

    @property
    def columns(self) -> list[Column]:
        read_as = {index: name for name, indexes in self.fields.items() for index in indexes if name != "ignore"}
        return [Column(heading, read_as.get(index)) for index, heading in enumerate(self.headings)]

    @property
    def sample(self) -> list[list[str]]:
        return [[printable(cell) for cell in cells[: len(self.header)]] for cells in self.first_rows[:SAMPLE_ROWS]]

    def index_headed(self, name: str) -> int | None:
        return _position(
            (name.strip(), self.headings),
            (plain(name), [plain(cell) for cell in self.header]),
            (plain(name), [plain(cell) if len(cell) > len("(AA)") else "" for cell in self.headings]),
        )

    def index_of(self, name: str) -> int | None:
        """The column that someone means by a heading, a letter or a number."""
        if (index := self.index_headed(name)) is not None:
            return index
        count = len(self.header)
        return _position(
            (name.strip().upper(), [column_letter(index) for index in range(count)]),
            (name.strip(), [str(index + 1) for index in range(count)]),
        )

    def map_value(self, columns: Iterable[int]) -> str:
        """These columns as `--map` takes them, without the marks that would end a name or a quotation."""
        return ",".join(re.sub(r"[,.;']", "", self.headings[index]) for index in columns)

    def question(self, message: str, option: str, choices: Mapping[str, str] | None = None) -> Question:
        return Question(message, option=option, choices=choices or {}, columns=self.columns, sample=self.sample)

    @cached_property
    def _name_groups(self) -> list[Sequence[int]]:
        """The columns of each side, or the one column that names a row's player or both its sides."""
        if "points" in self.fields:
            return []
        alone = self.fields.get("player") or (not self.fields.get("side_a") and self.fields.get("sides"))
        return [alone] if alone else [side for side in self.sides if side]

    @cached_property
    def _name_columns(self) -> list[int]:
        return [index for group in self._name_groups for index in group]

    def _furniture(self, cells: list[str]) -> Reason | None:
        if all(map(RULER.fullmatch, cells)):
            return Reason.RULER
        # Sides may be called Team A and Team B, so the result's columns must repeat their headings too.
        results = [index for name in ("score", "score_a", "winner") for index in self.fields.get(name, ())]
        telling = self._name_columns + results if self._name_columns else range(len(self.header))
        if all(plain(cells[index]) == plain(self.header[index]) for index in telling):
            return Reason.HEADER
        return Reason.TOTAL if any(map(TOTAL.match, cells)) and not self._names_sides(cells) else None

    def _names_sides(self, cells: list[str]) -> bool:
        """Total Football and Average Joes are names. "Total goals" is not, nor is "Total Ada" beside "Total Bo"."""
        if any(_is_ordinary_name(cells[index]) for index in self._name_columns):
            return True
        names = [" ".join(cells[index] for index in group) for group in self._name_groups]
        if not names:  # The table has not been laid out yet.
            return not any(map(_says_only_total, filter(TOTAL.match, cells)))
        if any(map(_says_only_total, names)):
            return False
        begin_alike = len({name.split()[0].casefold() for name in names}) < len(names)
        has_opponents = any(cells[index].strip() in self._met_ordinary_names for index in self._name_columns)
        return not begin_alike or self._is_dated_match(cells) or has_opponents

    @cached_property
    def _met_ordinary_names(self) -> set[str]:
        rows = ([cells[i].strip() for i in self._name_columns if i < len(cells)] for _row, cells in self.source)
        return {name for names in rows if any(map(_is_ordinary_name, names)) for name in names if TOTAL.match(name)}

    def _is_dated_match(self, cells: list[str]) -> bool:
        return any(looks_like_date(cells[index].strip()) for index in self.fields.get("played_at", ()))


class DerivedTable(Table):
    @cached_property
    def headings(self) -> list[str]:
        """Both sides come from one column, which errors should call by its own name."""
        return self.header


def sample_of(tables: Sequence[Table]) -> list[list[str]]:
    """The tables' first rows side by side, as their columns are listed."""
    return [
        [cell for table, cells in zip(tables, rows, strict=True) for cell in cells or [""] * len(table.header)]
        for rows in zip_longest(*(table.sample for table in tables))
    ]


def width_of(cells: Sequence[str]) -> int:
    """Up to the last cell that is filled."""
    return max((index + 1 for index, cell in enumerate(cells) if cell.strip()), default=0)


def _is_ordinary_name(cell: str) -> bool:
    return any(map(str.isalpha, cell)) and not TOTAL.match(cell)


def _says_only_total(text: str) -> bool:
    return set(map(plain, re.findall(r"[^\W\d]+", text))) <= WHAT_IS_TOTALLED


def _position(*searches: tuple[str, list[str]]) -> int | None:
    return next((among.index(wanted) for wanted, among in searches if wanted and wanted in among), None)


VERSUS = re.compile(r"\s(?:vs?\.?|versus|against|gegen|contre|contra|tegen)\s", re.IGNORECASE)
DASH = re.compile(r"\s[-–—:x]\s")


def two_sides_in(cell: str) -> list[str]:
    """The two sides in a cell such as "Ada v Bo". Empty unless there is exactly one place to split it."""
    return next((sides for mark in (VERSUS, DASH) if len(sides := mark.split(cell)) == 2), [])


@dataclass(frozen=True)
class _Parted:
    table: Table

    def __iter__(self) -> Iterator[Row]:
        column = self.table.fields["sides"][0]
        for number, cells in self.table:
            yield number, [*(two_sides_in(cells[column]) or (cells[column], "")), *cells]


def part_sides(table: Table) -> Table:
    """Give each side a column of its own, where one cell names both."""
    heading = table.headings[table.fields["sides"][0]]
    fields = {name: [index + 2 for index in columns] for name, columns in table.fields.items()}
    fields |= {"side_a": [0], "side_b": [1]}
    return DerivedTable([heading, heading, *table.headings], _Parted(table), fields=fields, scoring=table.scoring)


@dataclass(frozen=True)
class _Sorted:
    table: Table
    duels: bool

    def __iter__(self) -> Iterator[Row]:
        beyond = [*self.table.fields["entrants"][2:], *self.table.fields.get("place", ())]
        return (row for row in self.table if any(row[1][index].strip() for index in beyond) != self.duels)


def part_duels(table: Table) -> list[Table]:
    """Rows with only two entrants are read like any other match between two sides, with their sets and penalties."""
    fields = {name: columns for name, columns in table.fields.items() if name not in OF_MANY_SIDES}
    for name, many in (("side", "entrants"), ("score", "entrant_scores")):
        fields |= {f"{name}_{side}": [index] for side, index in zip("ab", table.fields.get(many, ()), strict=False)}
    duels = replace(table, source=_Sorted(table, duels=True), fields=fields)
    return [duels, replace(table, source=_Sorted(table, duels=False))]
