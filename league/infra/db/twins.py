"""On SQLite, a second copy of a table, which can be changed at leisure and then take the table's place at once.

Nothing reads a twin, so no query has to know about it. Triggers repeat in it whatever is written to the table.
"""

import errno
import fcntl
import shutil
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from functools import partial
from pathlib import Path
from typing import Any

from django.db import connection, transaction
from django.db.models import Model

from league.infra.db.turns import Turns

SUFFIX = "__twin"
# One turn may rewrite a whole index, or as much of it as a turn has time for.
LEAST_SPARE_BYTES, MOST_SPARE_BYTES = 16 * 2**20, 256 * 2**20


def twin_of(name: str) -> str:
    """An index cannot be renamed, so a table's indexes and its twin's exchange names at each swap."""
    return name.removesuffix(SUFFIX) if name.endswith(SUFFIX) else name + SUFFIX


@contextmanager
def sole_use(*, wait: bool = True) -> Iterator[None]:
    """One process at a time has twins. The system frees this lock if it dies, so any others are left over."""
    with Path(f"{connection.settings_dict['NAME']}.twins.lock").open("a") as file:
        fcntl.flock(file, fcntl.LOCK_EX if wait else fcntl.LOCK_EX | fcntl.LOCK_NB)
        # A twin's rows may point at rows that are yet to be saved. And only with these two settings does renaming a
        # table leave alone the foreign keys and triggers that name it.
        with _pragma("foreign_keys", "OFF"), _pragma("legacy_alter_table", "ON"):
            yield


def require_room() -> None:
    """Stop before the disk is quite full, because deleting a twin takes some room too."""
    file = Path(connection.settings_dict["NAME"])
    if shutil.disk_usage(file.parent).free < min(LEAST_SPARE_BYTES + file.stat().st_size // 2, MOST_SPARE_BYTES):
        raise OSError(errno.ENOSPC, "Too little space is left for so large a change", str(file))


def create(model: type[Model], turns: Turns) -> None:
    table, twin = model._meta.db_table, twin_of(model._meta.db_table)
    with turns.take():
        [(_name, definition)] = _schema("table", table)
        _run(definition.replace(f'"{table}"', f'"{twin}"', 1))
        for name, definition in _schema("index", table):
            _run(definition.replace(f'"{name}"', f'"{twin_of(name)}"', 1).replace(f'"{table}"', f'"{twin}"'))
        _follow(model)
    copied = 0

    def copy(size: int) -> int:
        nonlocal copied
        require_room()
        following = f'SELECT rowid AS id FROM "{table}" WHERE rowid > {copied} ORDER BY rowid LIMIT {size}'
        [(count, last)] = _run(f"SELECT count(*), coalesce(max(id), 0) FROM ({following})")
        _run(f'INSERT OR IGNORE INTO "{twin}" SELECT * FROM "{table}" WHERE rowid > {copied} AND rowid <= {last}')
        copied = last
        return int(count)

    turns.repeat(copy)


def swap(model: type[Model]) -> None:
    """Call in a transaction. The old table is then the twin."""
    table, twin = model._meta.db_table, twin_of(model._meta.db_table)
    _stop_following(table)
    # The table has the count of the ids that were given out, and renaming takes it along.
    _run(f"DELETE FROM sqlite_sequence WHERE name = '{twin}'")
    _run(f"INSERT INTO sqlite_sequence SELECT '{twin}', seq FROM sqlite_sequence WHERE name = '{table}'")
    for old, new in (table, twin + "_"), (twin, table), (twin + "_", twin):
        _run(f'ALTER TABLE "{old}" RENAME TO "{new}"')


def drop_all(turns: Turns) -> None:
    """Call with `sole_use`."""
    for twin in existing():
        with turns.take():
            _stop_following(twin_of(twin))
        for index, _definition in _schema("index", twin):
            # Wiping it would take as long as writing it, and it holds only ids and times.
            with _pragma("secure_delete", "FAST"), turns.take():
                _run(f'DROP INDEX "{index}"')
        turns.repeat(partial(_delete_some, twin))
        with turns.take():
            for (name,) in _run(f"SELECT name FROM sqlite_master WHERE type = 'trigger' AND name GLOB '{twin}_*'"):
                _run(f'DROP TRIGGER "{name}"')
            _run(f'DROP TABLE "{twin}"')


def existing() -> list[str]:
    if connection.vendor != "sqlite":
        return []
    return [name for (name,) in _run(f"SELECT name FROM sqlite_master WHERE type = 'table' AND name GLOB '*{SUFFIX}'")]


def drop_leftovers(*, wait: bool = False) -> None:
    """Those of a process that was killed, or that found the disk full."""
    try:
        if existing():
            with sole_use(wait=wait):
                drop_all(Turns())
    except BlockingIOError:
        pass  # They are in use.


def restore_names(plan: Sequence[object] = (), **kwargs: Any) -> None:
    """Before migrating, since migrations find indexes by name."""
    if plan and connection.vendor == "sqlite":
        drop_leftovers(wait=True)
        for name, definition in _run(f"SELECT name, sql FROM sqlite_master WHERE name GLOB '*{SUFFIX}'"):
            with transaction.atomic():
                _run(f'DROP INDEX "{name}"')
                _run(definition.replace(f'"{name}"', f'"{twin_of(name)}"', 1))


def _follow(model: type[Model]) -> None:
    table, twin = model._meta.db_table, twin_of(model._meta.db_table)
    same = " AND ".join(f'"{field.column}" = {{0}}."{field.column}"' for field in model._meta.pk_fields)
    values = ", ".join(f'NEW."{column[1]}"' for column in _run(f'PRAGMA table_info("{table}")'))
    delete = f'DELETE FROM "{twin}" WHERE {same};'
    old, new = delete.format("OLD"), delete.format("NEW") + f'INSERT INTO "{twin}" VALUES ({values});'
    for change, steps in ("INSERT", new), ("UPDATE", old + new), ("DELETE", old):
        _run(f'CREATE TRIGGER "{twin}_{change}" AFTER {change} ON "{table}" BEGIN {steps} END')
    # Otherwise the twin's foreign keys would forbid deleting what only it refers to.
    for _id, _position, parent, column, key, *_actions in _run(f'PRAGMA foreign_key_list("{table}")'):
        delete = f'DELETE FROM "{twin}" WHERE "{column}" = OLD."{key}";'
        _run(f'CREATE TRIGGER "{twin}_{column}" AFTER DELETE ON "{parent}" BEGIN {delete} END')


def _stop_following(table: str) -> None:
    for change in "INSERT", "UPDATE", "DELETE":
        _run(f'DROP TRIGGER IF EXISTS "{twin_of(table)}_{change}"')


def _delete_some(table: str, size: int) -> int:
    _run(f'DELETE FROM "{table}" WHERE rowid IN (SELECT rowid FROM "{table}" ORDER BY rowid LIMIT {size})')
    return int(_run("SELECT changes()")[0][0])


def _schema(kind: str, table: str) -> list[Any]:
    where = f"type = '{kind}' AND tbl_name = '{table}' AND sql IS NOT NULL"
    return _run(f"SELECT name, sql FROM sqlite_master WHERE {where} ORDER BY rowid")


@contextmanager
def _pragma(name: str, value: str) -> Iterator[None]:
    [(before,)] = _run(f"PRAGMA {name}")
    _run(f"PRAGMA {name} = {value}")
    try:
        yield
    finally:
        _run(f"PRAGMA {name} = {before}")


def _run(sql: str) -> list[Any]:
    with connection.cursor() as cursor:
        return list(cursor.execute(sql).fetchall())
