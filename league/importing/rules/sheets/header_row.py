"""Tell a header from the rows around it, and find the first one in a grid."""

from collections.abc import Callable, Iterator, Sequence
from itertools import accumulate, islice, zip_longest
from statistics import median

from league.importing.rules.sheets.date_notation import looks_like_date
from league.importing.rules.sheets.grid import Grid, Row
from league.importing.rules.sheets.headings import (
    NAME_KINDS,
    SCORE_KINDS,
    Heading,
    heads_standings,
    is_heading,
    read_heading,
)
from league.importing.rules.sheets.scores import looks_like_number, looks_like_score
from league.importing.rules.sheets.table import Block, Table
from league.importing.rules.sheets.vocabulary import VERDICTS, plain
from ratings.errors import Refused
from ratings.translation import gettext as _

HEADER_SEARCH_ROWS = 50

CellTest = Callable[[str], bool]
RowTest = Callable[[Sequence[str]], bool]


def headings_in(cells: Sequence[str]) -> list[Heading]:
    return [read_heading(cell) for cell in cells if is_heading(cell)]


def has_figures(cells: Sequence[str]) -> bool:
    return any(looks_like_number(cell.strip()) or looks_like_score(cell) for cell in cells)


def speaks_of_results(cells: Sequence[str]) -> bool:
    """Whether a row has a heading such as Score or Date. Words like Red or Won prove nothing: results use them too."""
    kinds = [each.kind for each in headings_in([cell for cell in cells if plain(cell) not in VERDICTS])]
    labels = {each.label for each in headings_in(cells)}
    is_telling = not {*SCORE_KINDS, "result", "date", "a_won"}.isdisjoint(kinds) or kinds.count("set") > 1
    return is_telling or ("winner" in labels and len(labels) > 1)


def cannot_be_a_result(cells: Sequence[str]) -> bool:
    """Whether the row must be a header, even allowing for sides with names such as Winners and Team B."""
    headings = set(headings_in([cell for cell in cells if VERDICTS.get(plain(cell)) != "draw"]))
    others = {each for each in headings if each.kind not in NAME_KINDS}
    is_enough = len(headings) > 2 or len(others) > 1 or any(each.kind == "date" for each in others)
    return speaks_of_results(cells) and (is_enough or {"winner", "loser"} <= {each.label for each in headings})


def heads_results(cells: Sequence[str]) -> bool:
    names = [each for each in headings_in(cells) if each.kind in NAME_KINDS]
    return len(names) >= 2 and speaks_of_results(cells) and not has_figures(cells) and not heads_standings(cells)


def find_tables(grids: list[Grid], is_known: CellTest, is_header: RowTest) -> list[Table]:
    """A table for each worksheet, or the one table of a text file. The likeliest comes first."""
    found, refusals = [], []
    for grid in grids:
        try:
            found.append((*_find_header(grid, is_known, is_header), grid))
        except Refused as refusal:
            refusals.append(refusal)
    found.sort(key=lambda candidate: candidate[0], reverse=True)
    if refusals and not (found and found[0][0][1] > 1):  # The others failed to split it, so that was its delimiter.
        raise refusals[0]
    tables = []
    for (_known, filled), (number, header), is_data, grid in found if grids[0].worksheet else found[:1]:
        if is_data:
            tables.append(Table([""] * len(header), Block.below(grid, number - 1), 0, grid.worksheet))
        elif filled:
            tables.append(Table(header, Block.below(grid, number), number, grid.worksheet))
    if not tables:
        raise Refused(_("The file is empty."))
    return tables


def _find_header(grid: Grid, is_known: CellTest, is_header: RowTest) -> tuple[tuple[int, int], Row, bool]:
    """The first sure header, or else the row with the most known headings, or the first that is as full as most.

    The last value is whether that row is a result, so that the table has no header.
    """
    rows: list[Row] = []
    try:
        rows.extend(islice(grid, HEADER_SEARCH_ROWS))
    except Refused:
        if not rows:
            raise  # Otherwise it is raised again if this turns out to be the grid to read.
    rows = rows or [(1, [])]
    known = [sum(map(is_known, cells)) for _row, cells in rows]
    without = [0 if count and heads_standings(cells) else count for count, (_, cells) in zip(known, rows, strict=True)]
    known = without if max(without) >= 2 else known
    # Results use words such as Red and Won too.
    known = [
        0 if _has_values(cells) and not cannot_be_a_result(cells) else count
        for count, (_, cells) in zip(known, rows, strict=True)
    ]
    filled = [sum(bool(plain(cell)) for cell in cells) for _row, cells in rows]
    if sure := [index for index, (_row, cells) in enumerate(rows) if known[index] >= 2 and is_header(cells)]:
        index = sure[0]
    elif max(known) >= 2 and (_recurs(rows, best := known.index(max(known))) < 1 or not _is_a_result(rows, best)):
        index = known.index(max(known))
    else:
        index = next(index for index, count in enumerate(filled) if count >= min(max(filled) * 2 / 3, median(filled)))
        if _is_a_result(rows, index):
            widest = max((cells for _row, cells in rows), key=len)
            first = next(
                row for (row, _cells), count in zip(rows, filled, strict=True) if count > 1 or row == rows[index][0]
            )
            return (0, filled[index]), (first, widest), True
    number, header = rows[index]
    if index and known[index - 1] >= 2 and rows[index - 1][0] == number - 1:
        header = under(rows[index - 1][1], header, is_known)
    # One known heading may be the whole line, split at the wrong delimiter.
    return (max(known) if sure else known[index] * (known[index] > 1), filled[index]), (number, header), False


def _has_values(cells: Sequence[str]) -> bool:
    return has_figures(cells) or any(looks_like_date(cell.strip()) for cell in cells)


def _recurs(rows: list[Row], index: int) -> float:
    """The share of a row's cells that turn up in other rows too, as names do."""
    own = [cell for cell in rows[index][1] if cell.strip()]
    others = {cell for _row, cells in rows if cells != rows[index][1] for cell in cells}
    return sum(cell in others for cell in own) / (len(own) or 1)


def _is_a_result(rows: list[Row], index: int) -> bool:
    """A word above figures makes a header, even one that goes on 1, 2, 3. So does a cross table's empty corner."""
    cells = rows[index][1]
    if any(looks_like_date(cell.strip()) for cell in cells):
        return True
    for cell, *column in zip(
        cells, *(each for _row, each in rows[index + 1 :] if len(each) >= len(cells)), strict=False
    ):
        filled = [each for each in column if plain(each)]
        if cell.strip()[:1].isalpha() and sum(_has_values([each]) for each in filled) > len(filled) / 2:
            return False
    return has_figures(cells) or (bool(cells and cells[0].strip()) and _recurs(rows, index) >= 0.5)


def under(above: list[str], header: list[str], is_known: CellTest) -> list[str]:
    """Combine a two-row header. Repeated headings, such as Attack, are told apart by the merged heading above."""
    written = [plain(cell) for cell in header if is_known(cell)]
    if len(set(written)) == len(written):
        return header
    groups: Iterator[str] = accumulate(above, lambda left, cell: cell.strip() or left)
    return [
        both if written.count(plain(cell)) != 1 and is_known(both := f"{group if cell else top} {cell}") else cell
        for top, group, cell in zip_longest(above, groups, header, fillvalue="")
    ]
