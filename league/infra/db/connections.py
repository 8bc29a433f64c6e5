"""Setting up each new database connection, and moving SQLite's write-ahead log into the main file safely.

Before 3.51.3, a checkpoint that starts just as another connection writes can corrupt the database: see
sqlite.org/wal.html#walresetbug. On those versions SQLite's own checkpoints are off, and ours hold the write lock.
The checkpoint that SQLite makes as the last connection closes is safe, since it locks the whole file first.
"""

import sqlite3
from collections.abc import Callable
from contextlib import closing, suppress
from pathlib import Path
from typing import Any

from django.db import connection
from django.db.backends.signals import connection_created
from django.dispatch import receiver

# About the 1,000 pages at which SQLite would make a checkpoint.
LOG_LIMIT_BYTES = 4 * 2**20
SECONDS_TO_WAIT = 0.1
WRITES = ("BEGIN IMMEDIATE", "INSERT", "UPDATE", "DELETE")

# Without an adapter, the driver searches each value for one, which takes longer than storing a row of the ledger.
sqlite3.register_adapter(bytes, bytes.__bytes__)
sqlite3.register_adapter(type(None), {None: None}.get)


def has_reset_bug(version: tuple[int, ...] = sqlite3.sqlite_version_info) -> bool:
    return not (version >= (3, 51, 3) or (3, 50, 7) <= version < (3, 51) or (3, 44, 6) <= version < (3, 45))


@receiver(connection_created)
def limit_log(connection: Any, **kwargs: Any) -> None:
    if connection.vendor == "sqlite":
        _configure(connection.connection)
        if has_reset_bug() and _checkpoint_before_writing not in connection.execute_wrappers:
            # At the front, because `execute_wrapper` blocks remove theirs from the end.
            connection.execute_wrappers.insert(0, _checkpoint_before_writing)


def checkpoint() -> None:
    """Does nothing while someone else is writing, so call it again later."""
    if connection.vendor == "sqlite" and _log_size(file := connection.settings_dict["NAME"]):
        with connection.wrap_database_errors:
            _checkpoint(file)


def _checkpoint_before_writing(execute: Callable[..., Any], sql: str, params: Any, many: bool, context: Any) -> Any:
    """Any process that writes keeps the log short, whether or not the site is being served."""
    database = context["connection"]
    file = database.settings_dict["NAME"]
    if not database.connection.in_transaction and sql.startswith(WRITES) and _log_size(file) > LOG_LIMIT_BYTES:
        # As with SQLite's own, a checkpoint that fails is no reason to refuse the write.
        with suppress(sqlite3.Error):
            _checkpoint(file)
    return execute(sql, params, many, context)


def _checkpoint(file: str) -> None:
    """Copy the log on one connection while another holds the write lock. FULL mode skips the lock when it is busy."""
    with closing(_connect(file)) as holder:
        try:
            holder.execute("BEGIN IMMEDIATE")
            with closing(_connect(file)) as copier:
                _busy, logged, copied = copier.execute("PRAGMA wal_checkpoint(PASSIVE)").fetchone()
            holder.execute("ROLLBACK")
            if logged == copied and _log_size(file) > LOG_LIMIT_BYTES:
                # It takes a write to start the log afresh and cut it down. Nothing reads this number.
                holder.execute("PRAGMA user_version = 0")
        except sqlite3.OperationalError as error:
            if error.sqlite_errorcode & 0xFF != sqlite3.SQLITE_BUSY:
                raise


def _connect(file: str) -> sqlite3.Connection:
    return _configure(sqlite3.connect(file, timeout=SECONDS_TO_WAIT, isolation_level=None))


def _configure(database: sqlite3.Connection) -> sqlite3.Connection:
    database.execute(f"PRAGMA journal_size_limit = {LOG_LIMIT_BYTES}")
    if has_reset_bug():
        database.execute("PRAGMA wal_autocheckpoint = 0")
    return database


def _log_size(file: str) -> int:
    try:
        return Path(f"{file}-wal").stat().st_size
    except FileNotFoundError:
        return 0


@receiver(connection_created)
def prepare_postgresql(connection: Any, **kwargs: Any) -> None:
    """The connection may be to a pooler."""
    if connection.vendor != "postgresql":
        return
    driver = connection.connection
    # JIT would spend half a second compiling a check of who may see whom, which runs in 20 ms.
    # It is not turned off by a start-up option, which a pooler may refuse.
    answer = driver.execute("SELECT pg_backend_pid(), set_config('jit', 'off', false)", prepare=False)
    # Detect a pooler: the process id that it gives on connecting is invented, and differs from the server's.
    if answer.fetchone()[0] != driver.info.backend_pid:
        # Each transaction may reach another session, which lacks the statements and cursors of the last.
        driver.prepare_threshold = None
        connection.settings_dict["DISABLE_SERVER_SIDE_CURSORS"] = True


def release_connection() -> None:
    """For a thread that may now be idle for long. A server has few connections, but SQLite's only cost time to open."""
    if connection.vendor == "sqlite":
        connection.close_if_unusable_or_obsolete()
    else:
        connection.close()
