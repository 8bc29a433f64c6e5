"""A file as numbered rows of text. A large one is parsed afresh on each pass, so that only it stays in memory."""

import csv
import io
import json
import math
import re
from collections.abc import Iterable, Iterator, Mapping
from dataclasses import dataclass, field
from functools import partial
from itertools import chain

import charset_normalizer

from league.importing.rules.sheets.workbook import is_workbook, read_worksheets
from league.importing.rules.sheets.workbook_to_text import DELIMITER as WORKSHEET_DELIMITER
from ratings.errors import Refused
from ratings.translation import gettext as _

MAX_BYTES = 200_000_000
MAX_ROWS = 2_000_000
MAX_COLUMNS = 500
# Without this limit, an enormous line of commas would be split before its columns could be counted.
MAX_LINE_LENGTH = 1_000_000
MOST_BYTES_KEPT = 5_000_000  # Parsed rows take about ten times as much.
DELIMITERS = ",;\t|"
DELIMITER_HINT = re.compile(r'"?sep=.?"?[,;\s]*', re.IGNORECASE)  # Excel neither shows nor numbers this line.
NOT_ASCII = re.compile(rb"[\x80-\xff]")
LINE_END = re.compile(rb"[\r\n]")

Row = tuple[int, list[str]]
Edits = Mapping[int, tuple[list[str], list[str]]]
"""By row number: the cells that the row has, and those to read in their place."""


@dataclass(frozen=True)
class Grid:
    data: bytes
    encoding: str
    delimiter: str
    worksheet: str | None = None
    edits: Edits = field(default_factory=dict, compare=False)
    _rows: list[tuple[int, tuple[str, ...]]] = field(default_factory=list, init=False, compare=False, repr=False)

    def __iter__(self) -> Iterator[Row]:
        """Whoever reads a row may change its cells."""
        if self._rows:
            return ((number, [*cells]) for number, cells in self._rows)
        return self._parse_and_keep() if len(self.data) <= MOST_BYTES_KEPT else self._parse()

    def free_rows(self) -> None:
        self._rows.clear()

    def _parse_and_keep(self) -> Iterator[Row]:
        rows = []
        for row in self._parse():
            rows.append((row[0], tuple(row[1])))
            yield row
        self._rows[:] = rows

    def _parse(self) -> Iterator[Row]:
        number = extra_lines = 0
        edits = self.edits
        try:
            reader = csv.reader(self._lines(), delimiter=self.delimiter, skipinitialspace=True)
            for number, cells in enumerate(reader, start=1):
                if len(cells) > MAX_COLUMNS:
                    raise Refused(
                        _("Row %(number)s has more than %(limit)s columns, which is the limit.")
                        % {"number": number, "limit": MAX_COLUMNS}
                    )
                if reader.line_num > number + extra_lines:
                    extra_lines = reader.line_num - number
                    if self._swallowed_a_row(cells):
                        raise Refused(
                            _('Row %(number)s opens a quotation mark (") that it does not close.') % {"number": number}
                        )
                if number in edits and cells == edits[number][0]:
                    yield number, edits[number][1].copy()
                elif cells:
                    yield number, cells
        except csv.Error as error:
            raise Refused(
                _("Row %(number)s has an overlong cell, or a quotation mark that is not closed.")
                % {"number": number + 1}
            ) from error
        except UnicodeError as error:
            raise Refused(
                _("The file is not %(encoding)s text. Name its encoding with --encoding.") % {"encoding": self.encoding}
            ) from error

    def _lines(self) -> Iterator[str]:
        text = io.TextIOWrapper(io.BytesIO(self.data), self.encoding, newline="")
        first = text.readline(MAX_LINE_LENGTH).removeprefix("\ufeff")
        rest = iter(partial(text.readline, MAX_LINE_LENGTH), "")
        return rest if DELIMITER_HINT.fullmatch(first) else chain([first], rest)

    def _swallowed_a_row(self, cells: list[str]) -> bool:
        enough = max(len(cells) - 1, 2)
        return any(line.count(self.delimiter) >= enough for cell in cells for line in cell.splitlines()[1:])


def open_grids(
    data: bytes, *, encoding: str | None, worksheet: str | None, edits: Edits | None = None
) -> tuple[list[Grid], list[str]]:
    """Each way to see a file as a grid (a worksheet, or text split by one delimiter), and the worksheets' names."""
    if len(data) > MAX_BYTES:
        raise Refused(
            _("The file is larger than %(limit)s MB, which is the limit.") % {"limit": MAX_BYTES // 1_000_000}
        )
    if not data or data.isspace():
        raise Refused(_("The file is empty."))
    if is_workbook(data):
        texts, names = read_worksheets(data, worksheet, max_bytes=MAX_BYTES, max_size=(MAX_ROWS + 1, MAX_COLUMNS))
        return [Grid(text, "utf_8", WORKSHEET_DELIMITER, name, edits or {}) for name, text in texts.items()], names
    lines = max(data.count(b"\n"), data.count(b"\r")) + (data[-1] not in b"\r\n\0")
    if lines > MAX_ROWS + 1:
        raise Refused(_("The sheet has more than %(limit)s rows, which is the limit.") % {"limit": f"{MAX_ROWS:,}"})
    encoding = _checked_encoding(encoding) if encoding else _detected_encoding(data)
    return [Grid(data, encoding, delimiter, None, edits or {}) for delimiter in DELIMITERS], []


def as_csv(rows: Iterable[Row]) -> bytes:
    """A file in which these rows keep their numbers."""
    text, last = io.StringIO(), 0
    writer = csv.writer(text, quoting=csv.QUOTE_ALL)
    for number, cells in rows:
        text.write("\r\n" * (number - last - 1))
        writer.writerow(cells)
        last = number
    return text.getvalue().encode()


def _telling_part(data: bytes) -> bytes:
    """A sample for guessing the encoding: the lines around the first non-ASCII byte.

    Decoding the whole file could take four times its size in memory.
    """
    first = match.start() if not data.isascii() and (match := NOT_ASCII.search(data)) else 0
    line_end = LINE_END.search(data, first + MAX_LINE_LENGTH)
    start, end = max(first - MAX_LINE_LENGTH, 0), line_end.start() if line_end else len(data)
    return data[start - start % 2 : end + end % 2]  # UTF-16 comes in pairs of bytes.


def _detected_encoding(data: bytes) -> str:
    # Turn off the detector's check for messy text. It expects prose, and misjudges names and dividing lines.
    match = charset_normalizer.from_bytes(
        _telling_part(data),
        # The detector can recognise UTF-16 that has no byte order mark.
        cp_isolation=[json.detect_encoding(data).removesuffix("-sig"), "cp1252"],
        steps=1,
        chunk_size=1,
        threshold=math.inf,
        preemptive_behaviour=False,
    ).best()
    if match is None:
        raise Refused(
            _(
                "The file is not a workbook (xlsx, xls, ods), nor text in UTF-8, UTF-16 or Windows-1252. If it is "
                "text, name its encoding with --encoding."
            )
        )
    return match.encoding


def _checked_encoding(encoding: str) -> str:
    try:
        "".encode(encoding)
    except (LookupError, ValueError) as error:
        raise Refused(
            _("--encoding does not know “%(encoding)s”. Try utf-8, utf-16 or cp1252.") % {"encoding": encoding}
        ) from error
    return encoding
