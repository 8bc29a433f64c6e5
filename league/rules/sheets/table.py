"""Find the header in a grid, and tell the rows below it from rulers, totals and repeated headers."""

import re
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from functools import cached_property
from itertools import accumulate, dropwhile, islice, zip_longest

from league.rules.sheets.errors import Question, column_letter, printable
from league.rules.sheets.grid import Grid, Row
from league.rules.sheets.sheet import Column
from league.rules.sheets.standings import STANDINGS_HEADINGS, heads_standings
from league.rules.sheets.vocabulary import TOTALS, plain
from ratings.errors import Refused
from ratings.translation import gettext as _

HEADER_SEARCH_ROWS = 50
SURVEYED_ROWS = 500
SAMPLE_ROWS = 8
TOTAL = re.compile(rf"\s*({'|'.join(TOTALS)})\b", re.IGNORECASE)
RULER = re.compile(r"[-–—─═=_*~+|:.`\s]*")
DATE_OR_SCORE = re.compile(r"\s*\d+([-–:/.]\d+)*\s*")


@dataclass(frozen=True)
class Table:
    header: list[str]
    source: Iterable[Row]  # Can be iterated any number of times.
    header_row: int = 0
    worksheet: str | None = None
    fields: Mapping[str, Sequence[int]] = field(default_factory=dict)
    # Filled in as they are passed over, for the report.
    standings_rows: set[int] = field(default_factory=set, init=False)

    def __iter__(self) -> Iterator[Row]:
        """The rows that say something, none narrower than the header."""
        width = len(self.header)
        probe = self._name_columns[0] if self._name_columns else 0
        heading = re.escape(self.header[probe].strip()[:3]) or "$"
        # Looking closely at every row would take as long as reading it.
        suspect = re.compile(rf"[\W_]*($|{heading}|{'|'.join(TOTALS)})", re.IGNORECASE).match
        in_standings, previous = False, 0
        for row in dropwhile(lambda row: row[0] <= self.header_row, self.source):
            cells = row[1]
            in_standings, previous = in_standings and row[0] == previous + 1, row[0]
            if len(cells) < width:
                cells += [""] * (width - len(cells))
            may_head_standings = cells[probe].strip(" .").lower() in STANDINGS_HEADINGS
            if in_standings or may_head_standings or suspect(cells[probe]) or TOTAL.match(cells[0]):
                if self._is_furniture(cells):
                    in_standings &= any(map(str.strip, cells)) and all(map(RULER.fullmatch, cells))
                    continue
                if in_standings := in_standings or (may_head_standings and heads_standings(cells)):
                    self.standings_rows.add(row[0])
                    continue
            yield row

    def values(self, *columns: int) -> Iterator[str]:
        return (value for _row, cells in self for column in columns if (value := cells[column].strip()))

    @cached_property
    def first_rows(self) -> list[list[str]]:
        return [cells for _row, cells in islice(self, SURVEYED_ROWS)]

    @cached_property
    def headings(self) -> list[str]:
        """A name for each column that tells it from the others, even where the header is blank or repeats itself."""
        names = [printable(cell) for cell in self.header]
        return [
            name if name and names.count(name) == 1 else f"{name} ({column_letter(index)})".lstrip()
            for index, name in enumerate(names)
        ]

    @property
    def columns(self) -> list[Column]:
        read_as = {index: name for name, indexes in self.fields.items() for index in indexes}
        return [Column(heading, read_as.get(index)) for index, heading in enumerate(self.headings)]

    @property
    def sample(self) -> list[list[str]]:
        return [[printable(cell) for cell in cells[: len(self.header)]] for cells in self.first_rows[:SAMPLE_ROWS]]

    def index_of(self, name: str) -> int | None:
        """The column that someone means by a heading, a letter or a number."""
        count = len(self.header)
        for wanted, candidates in (
            (name.strip(), self.headings),
            (plain(name), [plain(cell) for cell in self.header]),
            (name.strip().upper(), [column_letter(index) for index in range(count)]),
            (name.strip(), [str(index + 1) for index in range(count)]),
        ):
            if wanted and wanted in candidates:
                return candidates.index(wanted)
        return None

    def question(self, message: str, option: str, choices: Mapping[str, str] | None = None) -> Question:
        return Question(message, option=option, choices=choices or {}, columns=self.columns, sample=self.sample)

    @cached_property
    def _name_columns(self) -> list[int]:
        names = ("side_a", "side_b") if self.fields.get("side_a") else ("player", "winner", "loser")
        return [index for name in names for index in self.fields.get(name, ())]

    def _is_furniture(self, cells: list[str]) -> bool:
        if all(map(RULER.fullmatch, cells)):
            return True
        telling = self._name_columns or range(len(self.header))
        if all(plain(cells[index]) == plain(self.header[index]) for index in telling):
            return True
        names = [cells[index] for index in self._name_columns]
        named = any(any(map(str.isalpha, name)) and not TOTAL.match(name) for name in names)
        return not named and any(map(TOTAL.match, cells))


class DerivedTable(Table):
    @cached_property
    def headings(self) -> list[str]:
        """Both sides come from one column, which errors should call by its own name."""
        return self.header


def find_tables(grids: list[Grid], is_heading: Callable[[str], bool]) -> list[Table]:
    """A table for each worksheet, or the one table of a text file. The likeliest comes first."""
    found, refusals = [], []
    for grid in grids:
        try:
            found.append((*_find_header(grid, is_heading), grid))
        except Refused as refusal:
            refusals.append(refusal)
    found.sort(key=lambda candidate: candidate[0], reverse=True)
    if refusals and not (found and found[0][0][1] > 1):  # The others failed to split it, so that was its delimiter.
        raise refusals[0]
    tables = []
    for (known, filled), (number, header), grid in found if grids[0].worksheet else found[:1]:
        if known < 2 and any(map(DATE_OR_SCORE.fullmatch, header)):
            tables.append(Table([""] * len(header), grid, 0, grid.worksheet))
        elif filled:
            tables.append(Table(header, grid, number, grid.worksheet))
    if not tables:
        raise Refused(_("The file is empty."))
    return tables


def _find_header(grid: Grid, is_heading: Callable[[str], bool]) -> tuple[tuple[int, int], Row]:
    """The first row with the most known headings, or failing that the first that is about as full as any."""
    rows: list[Row] = []
    try:
        rows.extend(islice(grid, HEADER_SEARCH_ROWS))
    except Refused:
        if not rows:
            raise  # Otherwise it is raised again if this turns out to be the grid to read.
    rows = rows or [(1, [])]
    known = [sum(map(is_heading, cells)) for _row, cells in rows]
    but_for_standings = [0 if heads_standings(cells) else count for count, (_, cells) in zip(known, rows, strict=True)]
    if max(but_for_standings) >= 2:
        known = but_for_standings
    filled = [sum(bool(plain(cell)) for cell in cells) for _row, cells in rows]
    if max(known) >= 2:
        index = known.index(max(known))
    else:
        index = next(index for index, count in enumerate(filled) if count >= max(filled) * 2 / 3)
    number, header = rows[index]
    if index and known[index - 1] >= 2:
        header = _under(rows[index - 1][1], header, is_heading)
    return (known[index], filled[index]), (number, header)


def _under(above: list[str], header: list[str], is_heading: Callable[[str], bool]) -> list[str]:
    """Headings that repeat, such as Attack and Defence, are told apart by those merged above them."""
    written = [plain(cell) for cell in header if is_heading(cell)]
    if len(set(written)) == len(written):
        return header
    groups: Iterator[str] = accumulate(above, lambda left, cell: cell.strip() or left)
    return [
        both if written.count(plain(cell)) != 1 and is_heading(both := f"{group if cell else top} {cell}") else cell
        for top, group, cell in zip_longest(above, groups, header, fillvalue="")
    ]
