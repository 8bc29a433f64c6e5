"""Account for every row: whatever is not a result, a fixture or an error is listed, with the reason."""

from collections.abc import Iterable, Iterator, Sequence

from league.core.rules.names import name_key
from league.importing.rules.sheets.date_notation import looks_like_date
from league.importing.rules.sheets.errors import BadRows, column_letter, printable
from league.importing.rules.sheets.grid import Grid, Row
from league.importing.rules.sheets.line_ups import ANY_SEPARATOR
from league.importing.rules.sheets.scores import TIME_OF_DAY, looks_like_number, looks_like_score
from league.importing.rules.sheets.sheet import Omission, Reason
from league.importing.rules.sheets.table import DerivedTable, Table, two_sides_in
from ratings.translation import gettext as _

# Rows that were passed over for where they stand, without being read.
UNREAD = (Reason.OUTSIDE, Reason.STANDINGS)


class RowAccount:
    """Lists skipped rows by subtracting the used ones from the file, so that no row can be lost unreported."""

    def __init__(self, grid: Grid, reasons: dict[int, Reason], *, count: int, last: int) -> None:
        self.reasons = reasons
        self.headers: list[Row] = []
        self.grid, self._count, self._used = grid, count, bytearray(last + 1)

    def use(self, rows: Iterable[int]) -> None:
        for row in rows:
            self._used[row] = True

    def close(self, tables: Sequence[Table], names: Iterable[str], errors: BadRows) -> list[Omission]:
        """Finish the list. An unread row that looks like a result becomes an error, since a long list would hide it."""
        for table in tables:
            self.use(table.joined_rows)
        # With tables side by side, one part of a row can be a result while another is passed over.
        in_tables = {row: reason for table in tables for row, reason in table.passed_over.items()}
        players, omissions = set(map(name_key, names)), []
        for row, cells in self._remainder(in_tables):
            reason = in_tables.get(row) or self.reasons.get(row, Reason.OUTSIDE)
            text = printable(" ".join(cells))
            if not self._used[row] and _is_misplaced_result(cells, reason, tables, players):
                message = _(
                    "This looks like a result, but it is not under a header of results. Move it, or put headings "
                    "such as Date, Home, Away and Score above it."
                )
                errors.add(row, column_letter(next(i for i, cell in enumerate(cells) if cell.strip())), text, message)
            else:
                omissions.append(Omission(row, reason, text))
        return omissions

    def _remainder(self, passed_over: dict[int, Reason]) -> Iterator[Row]:
        if passed_over or self._used.count(True, 1) < self._count:
            for row, cells in self.grid:
                if (row in passed_over or not self._used[row]) and any(map(str.strip, cells)):
                    yield row, cells


def has_sides_and_score(cells: Sequence[str]) -> bool:
    words = _words_in(cells)
    if _has_score_cell(cells):
        return len(words) >= 2 or any(map(two_sides_in, words))
    return len(words) >= 2 and sum(looks_like_number(cell.strip()) for cell in cells) >= 2


def _words_in(cells: Sequence[str]) -> list[str]:
    return [text for cell in cells if any(map(str.isalpha, text := cell.strip())) and not looks_like_date(text)]


def _has_score_cell(cells: Sequence[str]) -> bool:
    return any(looks_like_score(cell) and not TIME_OF_DAY.fullmatch(cell.strip()) for cell in cells)


def _is_side(text: str, players: set[str]) -> bool:
    return name_key(text) in players or players.issuperset(map(name_key, ANY_SEPARATOR.split(text)))


def _is_misplaced_result(cells: list[str], reason: Reason, tables: Sequence[Table], players: set[str]) -> bool:
    if reason not in (*UNREAD, Reason.REMARK):
        return False
    is_dated = any(looks_like_date(cell.strip()) for cell in cells)
    is_dated_result = is_dated and has_sides_and_score(cells)
    if is_dated_result and (_has_score_cell(cells) or sum(_is_side(text, players) for text in _words_in(cells)) >= 2):
        return True
    plain_tables = [table for table in tables if not isinstance(table, DerivedTable)]
    return reason in UNREAD and any(_fits(cells, table, players) for table in plain_tables)


def _fits(cells: list[str], table: Table, players: set[str]) -> bool:
    """Whether a row looks like one of the table's results: every field filled, and a date or known players in place."""

    def texts(columns: Sequence[int]) -> list[str]:
        return [text for index in columns if index < len(cells) and (text := cells[index].strip())]

    a, b = map(texts, table.sides)
    others = {name: texts(table.fields[name]) for name in ("played_at", "score", "score_a") if name in table.fields}
    if not (a and b and all(others.values())):
        return False
    is_dated = any(map(looks_like_date, others.get("played_at", ())))
    return (is_dated and len(_words_in(a + b)) == len(a + b)) or all(_is_side(text, players) for text in a + b)
