"""Open a workbook in a process of its own.

Calamine allocates a worksheet's whole rectangle before it can be measured, and aborts the process when that fails.
One stray cell far from the others is enough, and it must not take a web server with it. So the process
gets only as much memory as a file of that size can need, and fails at once if it asks for more.
"""

import io
import json
import marshal
import subprocess
import sys
import zipfile

from league.importing.rules.sheets import workbook_to_text
from league.importing.rules.sheets.errors import Question, column_letter, printable
from ratings.errors import Refused
from ratings.translation import gettext as _

ZIP_SIGNATURE = b"PK\x03\x04"
XLS_SIGNATURE = b"\xd0\xcf\x11\xe0"
TIMEOUT_SECONDS = 300
SPARE_CELLS = 1_000_000  # Empty ones that even the smallest workbook may span.

Child = subprocess.CompletedProcess[bytes]


def is_workbook(data: bytes) -> bool:
    return data.startswith((ZIP_SIGNATURE, XLS_SIGNATURE))


def read_worksheets(
    data: bytes, wanted: str | None, *, max_bytes: int, max_size: tuple[int, int]
) -> tuple[dict[str, bytes], list[str]]:
    """The wanted worksheet, or else every visible one, as delimited text; and the names of them all."""
    if (size := unpacked_size(data)) > max_bytes:
        raise Refused(
            _("The workbook unpacks to more than %(limit)s MB, which is the limit.") % {"limit": max_bytes // 1_000_000}
        )
    limits = workbook_to_text.Limits(*max_size, cells=SPARE_CELLS + size)  # A filled cell takes several bytes.
    child = _run("convert", data, wanted, limits)
    if child.returncode in (workbook_to_text.UNREADABLE, workbook_to_text.TOO_LARGE) or child.returncode < 0:
        raise _why_not(child.returncode, _run("find_stray_cell", data, wanted, limits), limits)
    child.check_returncode()
    texts, names = marshal.loads(child.stdout)
    if not names:
        raise Refused(_("The workbook has no worksheets."))
    if not texts:
        problem = (
            _("The workbook has no worksheet “%(wanted)s”.") % {"wanted": wanted}
            if wanted
            else _("Every worksheet is hidden.")
        )
        raise which_worksheet(problem, names)
    return texts, names


def which_worksheet(problem: str, names: list[str]) -> Question:
    message = _("%(problem)s Choose one with --sheet: %(names)s.") % {"problem": problem, "names": ", ".join(names)}
    return Question(message, option="worksheet", choices={name: name for name in names})


def unpacked_size(data: bytes) -> int:
    """A workbook's size once unzipped, or its own size if it is no zip file."""
    try:
        with zipfile.ZipFile(io.BytesIO(data)) as archive:
            return sum(member.file_size for member in archive.infolist())
    except (zipfile.BadZipFile, NotImplementedError, ValueError):
        return len(data)


def _run(task: str, data: bytes, wanted: str | None, limits: workbook_to_text.Limits) -> Child:
    command = [sys.executable, "-P", workbook_to_text.__file__, json.dumps([task, wanted, limits])]
    try:
        return subprocess.run(command, input=data, capture_output=True, timeout=TIMEOUT_SECONDS, check=False)
    except subprocess.TimeoutExpired as error:
        raise Refused(_("The workbook takes too long to open. Save the results as CSV and import that.")) from error


def _why_not(failure: int, search: Child, limits: workbook_to_text.Limits) -> Refused:
    if search.returncode == 0 and (stray := marshal.loads(search.stdout)):
        name, row, column = stray
        message = _(
            "Worksheet “%(name)s” has a stray cell at %(cell)s, far from the rest. Delete that cell, or copy the "
            "results into a new workbook."
        )
        return Refused(message % {"name": printable(name), "cell": f"{column_letter(column)}{row + 1}"})
    if failure == workbook_to_text.UNREADABLE:
        return Refused(
            _("The file cannot be opened as an xlsx, xls or ods workbook. It may be damaged, or have a password.")
        )
    message = _(
        "A worksheet is too large to open: the limits are %(rows)s rows and %(columns)s columns. Look for a "
        "stray cell far from the results (Ctrl+End goes to it), or save the results as CSV."
    )
    return Refused(message % {"rows": f"{limits.rows - 1:,}", "columns": limits.columns})
