"""Migration operations that Django lacks: append-only tables, and storage settings.

SQLite drops a table's triggers when a migration remakes it. Follow such a migration with `append_only` again.
"""

from collections.abc import Iterator
from contextlib import contextmanager

from django.db import connection, migrations
from django.db.backends.base.base import BaseDatabaseWrapper
from django.db.backends.base.schema import BaseDatabaseSchemaEditor

_PROTECT = {
    "sqlite": [
        "CREATE TRIGGER {table}_update BEFORE UPDATE ON {table} BEGIN SELECT RAISE(ABORT, '{refusal}'); END",
        "CREATE TRIGGER {table}_delete BEFORE DELETE ON {table} BEGIN SELECT RAISE(ABORT, '{refusal}'); END",
        # INSERT OR REPLACE deletes without firing the delete trigger.
        """CREATE TRIGGER {table}_replace BEFORE INSERT ON {table} WHEN EXISTS (SELECT 1 FROM {table} WHERE id = NEW.id)
        BEGIN SELECT RAISE(ABORT, '{refusal}'); END""",
    ],
    "postgresql": [
        """CREATE OR REPLACE FUNCTION {table}_refuse() RETURNS trigger LANGUAGE plpgsql AS $$ BEGIN
            IF EXISTS (SELECT FROM {table}) THEN
                RAISE integrity_constraint_violation USING MESSAGE = '{refusal}';
            END IF;
            RETURN NULL;
        END $$""",
        """CREATE TRIGGER {table}_protect BEFORE UPDATE OR DELETE OR TRUNCATE ON {table}
        FOR EACH STATEMENT EXECUTE FUNCTION {table}_refuse()""",
    ],
}
_UNPROTECT = {
    "sqlite": [f"DROP TRIGGER IF EXISTS {{table}}_{name}" for name in ("update", "delete", "replace")],
    "postgresql": ["DROP FUNCTION IF EXISTS {table}_refuse CASCADE"],
}


class Storage(migrations.RunPython):
    """Changes how a table is stored rather than its rows, so a new database needs it too. See `create_tables`."""


def append_only(table: str) -> Storage:
    return Storage(
        lambda apps, editor: protect(editor.connection, table), lambda apps, editor: unprotect(editor.connection, table)
    )


def protect(connection: BaseDatabaseWrapper, table: str) -> None:
    unprotect(connection, table)
    _run(connection, _PROTECT, table)


def unprotect(connection: BaseDatabaseWrapper, table: str) -> None:
    _run(connection, _UNPROTECT, table)


def _run(connection: BaseDatabaseWrapper, statements: dict[str, list[str]], table: str) -> None:
    with connection.cursor() as cursor:
        for statement in statements[connection.vendor]:
            cursor.execute(statement.format(table=table, refusal=f"{table} is append-only"))


def leave_room_for_rewrites(table: str) -> Storage:
    """With half of each page free, PostgreSQL updates a row beside itself and leaves the index alone: twice as fast."""

    def tune(apps: object, schema_editor: BaseDatabaseSchemaEditor) -> None:
        if schema_editor.connection.vendor == "postgresql":
            schema_editor.execute(f"ALTER TABLE {schema_editor.quote_name(table)} SET (fillfactor = 45)")

    return Storage(tune, migrations.RunPython.noop)


@contextmanager
def keeping_last_ids() -> Iterator[None]:
    """Preserve SQLite's id counters. Django alters a table by copying it, which would reuse deleted rows' ids."""
    if connection.vendor != "sqlite" or not connection.introspection.table_names():
        yield
        return
    with connection.cursor() as cursor:
        last_ids = cursor.execute("SELECT seq, name FROM sqlite_sequence").fetchall()
    yield
    with connection.cursor() as cursor:
        cursor.executemany("UPDATE sqlite_sequence SET seq = max(seq, %s) WHERE name = %s", last_ids)


def leave_one_file() -> None:
    """Close the connection, so that SQLite moves its log into the main file. People copy only that file."""
    if connection.vendor == "sqlite":
        connection.ensure_connection()
        connection.close()
