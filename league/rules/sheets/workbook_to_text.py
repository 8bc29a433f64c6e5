"""The script that `workbook` runs: a workbook on standard input, its worksheets as text on standard output."""

import csv
import io
import json
import marshal
import resource
import sys
from collections import defaultdict
from collections.abc import Iterator, Sequence
from contextlib import suppress
from datetime import timedelta

from python_calamine import (
    CalamineSheet,
    CalamineWorkbook,
    CellError,
    MergedCellsNotSupported,
    SheetTypeEnum,
    SheetVisibleEnum,
)

DELIMITER = "\x1f"
MAX_MEMORY = 850_000_000
UNREADABLE, TOO_LARGE = 3, 4


def convert(data: bytes, wanted: str | None, max_rows: int, max_columns: int) -> tuple[dict[str, bytes], list[str]]:
    workbook = CalamineWorkbook.from_filelike(io.BytesIO(data))
    tabs = [tab for tab in workbook.sheets_metadata if tab.typ == SheetTypeEnum.WorkSheet]
    if wanted:
        chosen = [tab.name for tab in tabs if tab.name.strip().casefold() == wanted.strip().casefold()]
    else:
        chosen = [tab.name for tab in tabs if tab.visible == SheetVisibleEnum.Visible]
    texts = {}
    for name in chosen:
        try:
            sheet = workbook.get_sheet_by_name(name, load_merged_cells=True)
            merges = sheet.merged_cell_ranges
        except MergedCellsNotSupported:
            sheet, merges = workbook.get_sheet_by_name(name, load_merged_cells=False), []
        if sheet.end and (sheet.end[0] >= max_rows or sheet.end[1] >= max_columns):
            raise MemoryError
        text = io.StringIO()
        csv.writer(text, delimiter=DELIMITER).writerows(rows_of(sheet, merges))
        texts[name] = text.getvalue().encode()
    return texts, [tab.name for tab in tabs]


def rows_of(sheet: CalamineSheet, merges: list[tuple[tuple[int, int], tuple[int, int]]]) -> Iterator[list[str]]:
    """A cell merged downwards, such as an evening's date, belongs to each row that it covers."""
    margin = [""] * (sheet.start[1] if sheet.start else 0)
    merged_upwards = defaultdict(list)
    for (top, column), (bottom, _) in merges:
        for index in range(top + 1, bottom + 1):
            merged_upwards[index].append(column)
    above: list[str] = []
    rows: Iterator[Sequence[object]] = sheet.iter_rows(preserve_errors=True)
    for index, values in enumerate(rows):
        cells = margin + [as_text(value) for value in values]
        for column in merged_upwards.get(index, ()):
            if column < len(above):
                cells[column] = above[column]
        yield (above := cells)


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


def main() -> int:
    with suppress(ValueError, OSError):  # A lower limit is in force already, or the system has none to set.
        resource.setrlimit(resource.RLIMIT_AS, (MAX_MEMORY, MAX_MEMORY))
    resource.setrlimit(resource.RLIMIT_CORE, (0, 0))
    try:
        marshal.dump(convert(sys.stdin.buffer.read(), *json.loads(sys.argv[1])), sys.stdout.buffer)
    except BaseException as error:  # A Rust panic is not an Exception.
        return TOO_LARGE if isinstance(error, MemoryError) or "limit exceeded" in str(error) else UNREADABLE
    return 0


if __name__ == "__main__":
    sys.exit(main())
