"""The script that `workbook` runs: a workbook on standard input, and on standard output its worksheets as text
or else the cell that keeps them from being read. It imports nothing from the project, so that it starts quickly.
"""

import csv
import io
import json
import marshal
import re
import resource
import sys
import zipfile
from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass
from datetime import timedelta
from functools import reduce
from typing import NamedTuple
from xml.etree import ElementTree

from python_calamine import (
    CalamineSheet,
    CalamineWorkbook,
    CellError,
    MergedCellsNotSupported,
    SheetTypeEnum,
    SheetVisibleEnum,
)

DELIMITER = "\x1f"
LEAST_MEMORY, MEMORY_PER_CELL, MAX_MEMORY = 120_000_000, 70, 850_000_000
LEAST_WIDTH = 10  # A row costs as much as this many cells, however narrow it is.
UNREADABLE, TOO_LARGE = 3, 4
ODS_CONTENT = "content.xml"
ODS_TABLE = "{urn:oasis:names:tc:opendocument:xmlns:table:1.0}"
ODS_VALUE_TYPE = "{urn:oasis:names:tc:opendocument:xmlns:office:1.0}value-type"
XLSX_ADDRESS = re.compile(r"([A-Z]{1,3})(\d+)")

Position = tuple[int, int]  # Row and column, from 0.
Merge = tuple[Position, Position]


class Limits(NamedTuple):
    rows: int
    columns: int
    cells: int  # Filled or not, in all worksheets together.

    def allow(self, corners: Iterable[Position]) -> bool:
        sizes = [(row + 1, column + 1) for row, column in corners]
        fit = all(height <= self.rows and width <= self.columns for height, width in sizes)
        return fit and sum(map(cost, sizes)) <= self.cells


class Cell(NamedTuple):
    """One that holds something."""

    worksheet: str
    row: int
    column: int
    rows_spanned: int = 1


@dataclass
class Extent:
    """How far a worksheet's filled cells reach."""

    lowest: Cell
    rightmost: Cell
    count: int = 0

    @property
    def corner(self) -> Position:
        return self.lowest.row, self.rightmost.column


def cost(size: Position) -> int:
    return size[0] * max(size[1], LEAST_WIDTH)


def convert(data: bytes, wanted: str | None, limits: Limits) -> tuple[dict[str, bytes], list[str]]:
    workbook = CalamineWorkbook.from_filelike(io.BytesIO(data))
    texts, corners, ods_merges = {}, [], merges_in_ods(data)
    for name in chosen_worksheets(workbook, wanted):
        try:
            sheet = workbook.get_sheet_by_name(name, load_merged_cells=True)
            merges = sheet.merged_cell_ranges
        except MergedCellsNotSupported:
            sheet, merges = workbook.get_sheet_by_name(name, load_merged_cells=False), ods_merges[name]
        corners.append(sheet.end or (0, 0))
        if not limits.allow(corners):
            raise MemoryError
        text = io.StringIO()
        csv.writer(text, delimiter=DELIMITER).writerows(rows_of(sheet, merges))
        texts[name] = text.getvalue().encode()
    return texts, [tab.name for tab in workbook.sheets_metadata if tab.typ == SheetTypeEnum.WorkSheet]


def chosen_worksheets(workbook: CalamineWorkbook, wanted: str | None) -> list[str]:
    tabs = [tab for tab in workbook.sheets_metadata if tab.typ == SheetTypeEnum.WorkSheet]
    if wanted:
        return [tab.name for tab in tabs if tab.name.strip().casefold() == wanted.strip().casefold()]
    return [tab.name for tab in tabs if tab.visible == SheetVisibleEnum.Visible]


def rows_of(sheet: CalamineSheet, merges: list[Merge]) -> Iterator[list[str]]:
    """A cell merged downwards, such as an evening's date, belongs to each row that it covers."""
    margin = [""] * (sheet.start[1] if sheet.start else 0)
    starting: defaultdict[int, dict[int, int]] = defaultdict(dict)
    for (top, column), (bottom, _) in merges:
        starting[top][column] = bottom
    covering: dict[int, tuple[int, str]] = {}
    rows: Iterator[Sequence[object]] = sheet.iter_rows(preserve_errors=True)
    for index, values in enumerate(rows):
        cells = margin + [as_text(value) for value in values] if values.count("") < len(values) else []
        for column, bottom in starting.get(index, {}).items():
            covering[column] = bottom, "".join(cells[column : column + 1])
        for column, (bottom, text) in covering.items() if cells else ():
            if index <= bottom and text:
                cells[column] = text
        yield cells


def as_text(value: object) -> str:
    match value:
        case str():
            return value
        case float() if value.is_integer():
            return str(int(value))
        case timedelta():
            minutes, seconds = divmod(round(value.total_seconds()), 60)
            return f"{minutes // 60}:{minutes % 60:02}:{seconds:02}"
        case CellError():
            return value.value
    return str(value)


def merges_in_ods(data: bytes) -> defaultdict[str, list[Merge]]:
    """By worksheet. Calamine reads those of the other formats only."""
    merges = defaultdict(list)
    if (archive := archive_with(data, ODS_CONTENT)) and b"number-rows-spanned" in archive.read(ODS_CONTENT):
        for name, row, column, rows_spanned in cells_in_ods(archive):
            if rows_spanned > 1:
                merges[name].append(((row, column), (row + rows_spanned - 1, column)))
    return merges


def find_stray_cell(data: bytes, wanted: str | None, limits: Limits) -> tuple[str, int, int] | None:
    """The worksheet, row and column of the cell that takes a workbook beyond the limits, if one does."""
    extents: dict[str, Extent] = {}
    for cell in filled_cells(data, wanted):
        extent = extents.get(cell.worksheet) or extents.setdefault(cell.worksheet, Extent(cell, cell))
        extent.count += 1
        if cell.row >= extent.lowest.row:
            extent.lowest = cell
        if cell.column >= extent.rightmost.column:
            extent.rightmost = cell
    if limits.allow(extent.corner for extent in extents.values()):
        return None
    worst = max(extents.values(), key=lambda extent: (extent.corner[1] >= limits.columns, cost(extent.corner)))
    return (worst.lowest if worst.lowest.row > worst.count else worst.rightmost)[:3]


def filled_cells(data: bytes, wanted: str | None) -> Iterator[Cell]:
    """From the XML where there is some, since Calamine cannot open a worksheet without allocating its rectangle."""
    if archive := archive_with(data, ODS_CONTENT):
        yield from cells_in_ods(archive)
        return
    workbook = CalamineWorkbook.from_filelike(io.BytesIO(data))
    for name in chosen_worksheets(workbook, wanted):
        if archive := archive_with(data, "xl/workbook.xml"):
            yield from cells_in_xlsx(archive, name)
        else:
            for row, cells in enumerate(rows_of(workbook.get_sheet_by_name(name, load_merged_cells=False), [])):
                yield from (Cell(name, row, column) for column, text in enumerate(cells) if text)


def archive_with(data: bytes, member: str) -> zipfile.ZipFile | None:
    with suppress(zipfile.BadZipFile):
        archive = zipfile.ZipFile(io.BytesIO(data))
        return archive if member in archive.namelist() else None
    return None


def cells_in_ods(archive: zipfile.ZipFile) -> Iterator[Cell]:
    """Of cells or rows that are written once and repeated, only the last."""

    def count(element: ElementTree.Element, what: str) -> int:
        return int(element.get(f"{ODS_TABLE}number-{what}", 1))

    name, row = "", -1
    for event, element in ElementTree.iterparse(archive.open(ODS_CONTENT), ("start", "end")):
        if (event, element.tag) == ("start", f"{ODS_TABLE}table"):
            name, row = element.get(f"{ODS_TABLE}name", ""), -1
        elif (event, element.tag) == ("end", f"{ODS_TABLE}table-row"):
            row, column = row + count(element, "rows-repeated"), -1
            for cell in element:
                column += count(cell, "columns-repeated")
                if cell.get(ODS_VALUE_TYPE):
                    yield Cell(name, row, column, count(cell, "rows-spanned"))
            element.clear()


def cells_in_xlsx(archive: zipfile.ZipFile, name: str) -> Iterator[Cell]:
    tabs = ElementTree.parse(archive.open("xl/workbook.xml")).iterfind(".//{*}sheet")
    link = next(value for tab in tabs if tab.get("name") == name for key, value in tab.items() if key.endswith("}id"))
    links = ElementTree.parse(archive.open("xl/_rels/workbook.xml.rels")).getroot()
    target = next(each.attrib["Target"] for each in links if each.get("Id") == link)
    for _event, element in ElementTree.iterparse(archive.open(target[1:] if target[0] == "/" else f"xl/{target}")):
        if element.tag.endswith("}row"):
            for cell in element:
                if len(cell) and (address := XLSX_ADDRESS.fullmatch(cell.get("r", ""))):
                    column = reduce(lambda total, letter: total * 26 + ord(letter) - ord("A") + 1, address[1], 0)
                    yield Cell(name, int(address[2]) - 1, column - 1)
            element.clear()


def main() -> int:
    task, wanted, numbers = json.loads(sys.argv[1])
    limits = Limits(*numbers)
    memory = min(LEAST_MEMORY + MEMORY_PER_CELL * limits.cells, MAX_MEMORY)
    with suppress(ValueError, OSError):  # A lower limit is in force already, or the system has none to set.
        resource.setrlimit(resource.RLIMIT_AS, (memory, memory))
    resource.setrlimit(resource.RLIMIT_CORE, (0, 0))
    try:
        work = convert if task == "convert" else find_stray_cell
        marshal.dump(work(sys.stdin.buffer.read(), wanted, limits), sys.stdout.buffer)
    except BaseException as error:  # A Rust panic is not an Exception.
        return TOO_LARGE if isinstance(error, MemoryError) or "limit exceeded" in str(error) else UNREADABLE
    return 0


if __name__ == "__main__":
    sys.exit(main())
