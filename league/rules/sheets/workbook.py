"""Open a workbook in a process of its own.

Calamine allocates a worksheet's whole rectangle before it can be measured, and aborts the process when that fails.
One stray cell far from the others is enough, and it must not take a web server with it.
"""

import io
import json
import marshal
import subprocess
import sys
import zipfile

from league.rules.sheets import workbook_to_text
from league.rules.sheets.errors import Question
from ratings.errors import Refused
from ratings.translation import gettext as _

ZIP_SIGNATURE = b"PK\x03\x04"
XLS_SIGNATURE = b"\xd0\xcf\x11\xe0"
TIMEOUT_SECONDS = 300


def is_workbook(data: bytes) -> bool:
    return data.startswith((ZIP_SIGNATURE, XLS_SIGNATURE))


def read_worksheets(
    data: bytes, wanted: str | None, *, max_bytes: int, max_size: tuple[int, int]
) -> tuple[dict[str, bytes], list[str]]:
    """The wanted worksheet, or else every visible one, as delimited text; and the names of them all."""
    if unpacked_size(data) > max_bytes:
        raise Refused(
            _("The workbook unpacks to more than %(limit)s MB, which is the limit.") % {"limit": max_bytes // 1_000_000}
        )
    command = [sys.executable, "-P", workbook_to_text.__file__, json.dumps([wanted, *max_size])]
    try:
        child = subprocess.run(command, input=data, capture_output=True, timeout=TIMEOUT_SECONDS, check=False)
    except subprocess.TimeoutExpired as error:
        raise Refused(_("The workbook takes too long to open. Save the results as CSV and import that.")) from error
    if child.returncode == workbook_to_text.UNREADABLE:
        raise _unreadable()
    if child.returncode == workbook_to_text.TOO_LARGE or child.returncode < 0:
        raise Refused(
            _(
                "A worksheet is too large to open: the limits are %(rows)s rows and %(columns)s columns. Look for a "
                "stray cell far from the results (Ctrl+End goes to it), or save the results as CSV."
            )
            % {"rows": f"{max_size[0] - 1:,}", "columns": max_size[1]}
        )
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
    """Its own size, for a file that cannot be unpacked."""
    try:
        with zipfile.ZipFile(io.BytesIO(data)) as archive:
            return sum(member.file_size for member in archive.infolist())
    except (zipfile.BadZipFile, NotImplementedError, ValueError):
        return len(data)


def _unreadable() -> Refused:
    return Refused(
        _(
            "The file cannot be opened as an xlsx, xls or ods workbook. It may be damaged, protected by a "
            "password, or too large because of a stray cell far from the results."
        )
    )
