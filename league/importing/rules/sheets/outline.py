"""Cut a worksheet into its tables: singles above doubles, one division beside another, a header that changes."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from functools import lru_cache
from itertools import pairwise, zip_longest

from league.importing.rules.sheets.date_notation import looks_like_date
from league.importing.rules.sheets.grid import Grid, Row
from league.importing.rules.sheets.header_row import (
    CellTest,
    cannot_be_a_result,
    has_figures,
    headings_in,
    heads_results,
    speaks_of_results,
    under,
)
from league.importing.rules.sheets.headings import (
    MAX_HEADING_LENGTH,
    SCORE_KINDS,
    heads_standings,
    is_heading,
    read_heading,
)
from league.importing.rules.sheets.row_account import RowAccount
from league.importing.rules.sheets.sheet import Reason
from league.importing.rules.sheets.table import END, Block, Table, width_of
from league.importing.rules.sheets.vocabulary import plain
from ratings.errors import Refused
from ratings.translation import gettext as _

MAX_TABLES = 20  # Each is a pass over the file.
CACHED_CELLS = 50_000


@dataclass
class Section:
    """A header, and the rows below each place where it stands."""

    header: list[str]
    row: int
    spans: list[range] = field(default_factory=list)


class Outline:
    """Every row is either in one of `tables`, or explained in `account`."""

    def __init__(self, first: Table, is_known: CellTest) -> None:
        assert isinstance(first.source, Block)
        self.first, self.grid, self._is_known = first, first.source.grid, is_known
        self._reasons: dict[int, Reason] = {}
        self._sections: list[Section] = []
        self._current: Section | None = None
        if not first.header_row:
            self._open(first.header, 0, 0)
            self._sections[0].spans = list(first.source.spans)
        self.account = self._scan()
        self.account.headers = sorted((span.start, each.header) for each in self._sections for span in each.spans)
        self.tables = [table for section in self._sections for table in _side_by_side(self.grid, section)]

    def _scan(self) -> RowAccount:
        own_words = {plain(cell) for cell in self.first.header} - {""}

        @lru_cache(CACHED_CELLS)
        def may_head(cell: str) -> bool:
            is_possible = len(cell) <= MAX_HEADING_LENGTH and not cell[:2].isdigit()
            return is_possible and (plain(cell) in own_words or self._is_known(cell))

        @lru_cache(CACHED_CELLS)
        def is_figure(cell: str) -> bool:
            return cell.lstrip()[:1].isdigit() and has_figures([cell])

        above: Row = (0, [])
        count, number, first_row, figure = 0, 0, self.first.header_row, 0
        for row in self.grid:
            number, cells = row
            count += 1
            # Looking closely at every row would take as long as reading it. Most have a score where the last had one.
            if number == first_row or figure >= len(cells) or not is_figure(cells[figure]):
                figure = next((index for index, cell in enumerate(cells) if is_figure(cell)), figure)
                if number == first_row or sum(map(may_head, cells)) >= 2 or self._begins_alike(cells):
                    self._consider(row, above)
                if not any(map(str.strip, cells)):
                    continue
            above = row
        return RowAccount(self.grid, self._reasons, count=count, last=number)

    def _consider(self, row: Row, above: Row) -> None:
        number, cells = row
        is_lower = above[0] == number - 1 and self._is_lower_half(cells, above[1])
        header = under(above[1], cells, self._is_known) if is_lower else cells
        after_a_gap = above[0] < number - 1 or _is_title(above[1])
        if number == self.first.header_row:
            header = self.first.header
        elif not (self._is_header(header, after_a_gap=after_a_gap) or (is_lower and self._starts_a_span(number))):
            return
        is_lower = is_lower and (header != cells or self._starts_a_span(number))
        is_captioned = is_lower or _is_title(above[1])
        if is_captioned:
            self._reasons[above[0]] = Reason.HEADER if is_lower else Reason.TITLE
        self._reasons[number] = Reason.HEADER
        self._open(header, number, above[0] if is_captioned else number)

    def _is_header(self, cells: list[str], *, after_a_gap: bool) -> bool:
        if has_figures(cells):
            return False
        if any(_joined(section.header, cells) for section in self._sections):
            return True
        if heads_standings(cells) or any(map(looks_like_date, cells)):
            return False
        is_wider = self._current is not None and width_of(cells) > width_of(self._current.header)
        if sum(map(self._is_known, cells)) < 2:
            # In a language that is not known, the doubles' header still begins as the singles' does.
            return after_a_gap and is_wider and self._begins_alike(cells)
        mapped = [cell for cell in cells if len(cell) > 2 and self._is_known(cell) and not is_heading(cell)]
        return len(mapped) >= 2 or cannot_be_a_result(cells) or (after_a_gap and is_wider)

    def _begins_alike(self, cells: list[str]) -> bool:
        return any(cells[:1]) and cells[:1] == self.first.header[:1]

    def _is_lower_half(self, cells: list[str], above: list[str]) -> bool:
        """Whether this row is the second row of a header whose first row is merged over several columns."""
        lower, upper = ([plain(cell) for cell in each if self._is_known(cell)] for each in (cells, above))
        has_gaps = any(cell.strip() and not top.strip() for top, cell in zip_longest(above, cells, fillvalue=""))
        says_more = len(lower) > len(upper) or len(set(lower)) < len(lower)
        is_data = any(has_figures(each) or any(map(looks_like_date, each)) for each in (cells, above))
        return len(upper) >= 2 and has_gaps and says_more and not is_data

    def _starts_a_span(self, number: int) -> bool:
        return bool(self._current and self._current.spans[-1].start == number)

    def _open(self, header: list[str], number: int, top: int) -> None:
        """The rows below `number` belong to this header, and the table before it ends above `top`."""
        if current := self._current:
            if span := range(current.spans.pop().start, top):
                current.spans.append(span)
            elif not current.spans:
                self._sections.remove(current)
        for section in self._sections:
            if joined := _joined(section.header, header):
                section.header = joined
                break
        else:
            self._sections.append(section := Section(header, number))
        section.spans.append(range(number + 1, END))
        self._current = section
        if len(self._sections) > MAX_TABLES:
            message = _("The sheet has more than %(limit)s different headers. Import it in parts.")
            raise Refused(message % {"limit": MAX_TABLES})


def _is_title(cells: Sequence[str]) -> bool:
    """A date on a row of its own is no title, since the results below may depend on it."""
    filled = [cell.strip() for cell in cells if cell.strip()]
    return len(filled) == 1 and bool(plain(filled[0])) and not (looks_like_date(filled[0]) or has_figures(filled))


def _joined(header: list[str], later: list[str]) -> list[str] | None:
    """One header for the rows below both, unless the later one has to be read in another way."""
    pairs = list(zip_longest(header, later, fillvalue=""))
    if sum(bool(plain(old)) and plain(old) == plain(new) for old, new in pairs) < 2:
        return None
    is_sure = speaks_of_results(later)
    for index, (old, new) in enumerate(pairs):
        is_gained = not plain(old) and not is_heading(new)
        is_lost = not plain(new) and (is_sure or not is_heading(old))
        is_caption = index == 0 and is_sure and not is_heading(new)  # Such as "Week 2".
        if not (plain(old) == plain(new) or is_gained or is_lost or is_caption):
            return None
    return [old if plain(old) else new or old for old, new in pairs]


def _side_by_side(grid: Grid, section: Section) -> list[Table]:
    """An empty heading or a second date starts another table, where both can stand alone."""
    header, starts = section.header, [0]
    breaks = [index + 1 for index, (left, cell) in enumerate(pairwise(header)) if cell.strip() and not left.strip()]
    dates = [index for index, cell in enumerate(header) if read_heading(cell).kind == "date"]
    words = [plain(cell) for cell in header]
    leading = next(filter(None, words), "")
    again = [index for index in sorted({*breaks, *dates}) if words[index] == leading and leading in words[:index]]
    for index in again or breaks:
        if _stands_alone(header[starts[-1] : index]) and _stands_alone(header[index:]):
            starts.append(index)
    windows = [slice(start, stop) for start, stop in zip_longest(starts, starts[1:])]
    return [
        Table(header[window], Block(grid, section.spans, window), section.row, grid.worksheet) for window in windows
    ]


def _stands_alone(header: list[str]) -> bool:
    """Whether these columns are a whole table. Two players and one score may be just one side of a doubles match."""
    headings = headings_in(header)
    scores = sum(each.kind in (*SCORE_KINDS, "result", "set") for each in headings)
    is_dated = any(each.kind == "date" for each in headings)
    return heads_results(header) and (scores + is_dated > 1 or any(each.label == "winner" for each in headings))
