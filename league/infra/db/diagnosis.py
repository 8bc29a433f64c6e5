"""Trouble with the database or its disk, as opposed to bugs in what is asked of it."""

import errno
import logging
import mmap
import shutil
import sqlite3
import time
from collections.abc import Iterator
from datetime import timedelta
from enum import Enum
from pathlib import Path
from typing import Any

from django.db import DatabaseError, NotSupportedError, OperationalError, connection
from django.db.migrations.exceptions import MigrationSchemaMissing
from django.utils import timezone
from django.utils.translation import gettext_lazy as _

NOT_PERMITTED, READ_ONLY, DISK_FULL, DEADLOCK = "42501", "25006", "53100", "40P01"
# A lost connection, too many connections, and a server that is stopping or starting.
NOT_ANSWERING = ("08", "53300", "57P")
LEAST_FREE_BYTES = 2**20
SECONDS_FULL_AFTER_FAILURE = 20
RETRY_AFTER_SECONDS = 30

# Anonymous memory is shared with forked processes, so all of one `serve` learn of a write that failed in any of them.
_full_until = memoryview(mmap.mmap(-1, 8)).cast("q")


class Outage(Enum):
    """Why the site cannot do its work for now. The value is what /healthz says of the database."""

    FULL = "full"
    UNREACHABLE = "unreachable"
    BUSY = "busy"
    UNWRITABLE = "unwritable"
    DAMAGED = "damaged"

    @property
    def cause(self) -> str:
        """A description that is safe to show any visitor: it names no file, host or user."""
        causes = {
            Outage.FULL: _("The server's disk is full."),
            Outage.UNREACHABLE: _("The site's database does not answer."),
            Outage.BUSY: _("The site's database is busy with other work."),
            Outage.UNWRITABLE: _("The server cannot read or write the site's database."),
            Outage.DAMAGED: _("The site's database is damaged."),
        }
        return str(causes[self])


_OUTAGES_OF_SQLITE = {
    sqlite3.SQLITE_FULL: Outage.FULL,
    sqlite3.SQLITE_BUSY: Outage.BUSY,
    sqlite3.SQLITE_CANTOPEN: Outage.UNWRITABLE,
    sqlite3.SQLITE_IOERR: Outage.UNWRITABLE,
    sqlite3.SQLITE_READONLY: Outage.UNWRITABLE,
    sqlite3.SQLITE_CORRUPT: Outage.DAMAGED,
    sqlite3.SQLITE_NOTADB: Outage.DAMAGED,
}


def diagnose(error: BaseException | None) -> Outage | None:
    """The outage behind an error, which may have been raised while cleaning up after it. `None` means a bug."""
    outage = next(filter(None, map(_outage_of, _with_causes(error))), None)
    if outage is Outage.UNWRITABLE and _lacks_room():
        return Outage.FULL
    if outage is Outage.FULL and not _lacks_room():
        _full_until[0] = int(time.monotonic()) + SECONDS_FULL_AFTER_FAILURE
    return outage


def is_full() -> bool:
    """Whether the disk is full. A quota or PostgreSQL's disk cannot be measured, so a recent failed write counts."""
    return _lacks_room() or time.monotonic() < _full_until[0]


def describe(error: BaseException) -> str | None:
    """What to tell the operator, unless it is a bug."""
    if isinstance(error, MigrationSchemaMissing) and isinstance(error.__context__, DatabaseError):
        error = error.__context__
    outage, state = diagnose(error), getattr(error.__cause__, "sqlstate", None)
    if outage is Outage.FULL and not isinstance(error, DatabaseError):
        return f"The disk is full: {error}\nFree some space."
    if outage:
        advice = advice_on(outage)
    elif state == NOT_PERMITTED:
        advice = "Make the user in DATABASE_URL the owner of the database and its tables."
    elif state == READ_ONLY or type(error) in (DatabaseError, OperationalError, NotSupportedError):
        advice = advice_on(Outage.UNWRITABLE) if is_a_file() else "Check DATABASE_URL."
    else:
        return None
    cause = str(error).partition("\nLINE ")[0]
    return f"Cannot use the database: {' '.join(cause.split())}\n{advice}"


class OutageFilter(logging.Filter):
    """During an outage every request fails alike, so the log gives the advice in place of each traceback."""

    def filter(self, record: logging.LogRecord) -> bool:
        if record.exc_info and (error := record.exc_info[1]) and diagnose(error):
            record.msg, record.args, record.exc_info = f"{record.getMessage()}. {describe(error)}", (), None
        return True


def advice_on(outage: Outage) -> str:
    place = _folder() if is_a_file() else "PostgreSQL's data"
    return {
        Outage.FULL: f"Free some space on the disk that holds {place}.",
        Outage.UNREACHABLE: "Check that PostgreSQL is running, and that DATABASE_URL is right.",
        Outage.BUSY: "Another program has locked the database. Wait for it, or stop it.",
        Outage.UNWRITABLE: f"Check that this user owns the files in {place}, and that their disk works and has room.",
        Outage.DAMAGED: "Restore the latest backup into a new data folder, and keep the damaged one.",
    }[outage]


def find_damage() -> str | None:
    """The first fault in the structure of SQLite's file. This reads all of it."""
    if not is_a_file():
        return None
    with connection.cursor() as cursor:
        [finding] = cursor.execute("PRAGMA quick_check(1)").fetchone()
    return None if finding == "ok" else " ".join(finding.split())


def is_a_file() -> bool:
    return connection.vendor == "sqlite"


def encoding() -> str:
    if is_a_file():
        return "UTF8"
    connection.ensure_connection()
    return str(connection.connection.info.parameter_status("server_encoding"))


def clock_difference() -> timedelta:
    """The least by which the server's clock and this machine's can be apart, however slow the answer was."""
    if is_a_file():
        return timedelta()
    with connection.cursor() as cursor:
        asked = timezone.now()
        cursor.execute("SELECT clock_timestamp()")
        [theirs] = cursor.fetchone()
    return max(timedelta(), asked - theirs, theirs - timezone.now())


def _with_causes(error: BaseException | None) -> Iterator[BaseException]:
    while error:
        yield error
        error = error.__context__


def _outage_of(error: BaseException) -> Outage | None:
    if isinstance(error, OSError):
        return Outage.FULL if error.errno in (errno.ENOSPC, errno.EDQUOT) else None
    if isinstance(error, sqlite3.Error):
        # The higher bits only give detail.
        return _OUTAGES_OF_SQLITE.get(getattr(error, "sqlite_errorcode", 0) & 0xFF)
    database: Any = connection
    if isinstance(error, database.Database.OperationalError):
        # Only an error that came from PostgreSQL itself has a state.
        state = error.sqlstate
        if state is None or state.startswith(NOT_ANSWERING):
            return Outage.UNREACHABLE
        return {DISK_FULL: Outage.FULL, DEADLOCK: Outage.BUSY}.get(state)
    return None


def _lacks_room() -> bool:
    return is_a_file() and _folder().is_dir() and shutil.disk_usage(_folder()).free < LEAST_FREE_BYTES


def _folder() -> Path:
    return Path(connection.settings_dict["NAME"]).parent
