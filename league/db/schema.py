"""How things are stored, where Django has no words for it."""

from collections.abc import Iterator
from contextlib import contextmanager

from django.db import connection, migrations
from django.db.backends.base.schema import BaseDatabaseSchemaEditor


def leave_room_for_rewrites(table: str) -> migrations.RunPython:
    """With half of each page free, PostgreSQL updates a row beside itself and leaves the index alone: twice as fast."""

    def tune(apps: object, schema_editor: BaseDatabaseSchemaEditor) -> None:
        if schema_editor.connection.vendor == "postgresql":
            schema_editor.execute(f"ALTER TABLE {schema_editor.quote_name(table)} SET (fillfactor = 45)")

    return migrations.RunPython(tune, migrations.RunPython.noop)


@contextmanager
def keeping_last_ids() -> Iterator[None]:
    """Django alters a table in SQLite by copying it, and the copy would give the ids of deleted rows out again."""
    if connection.vendor != "sqlite" or not connection.introspection.table_names():
        yield
        return
    with connection.cursor() as cursor:
        last_ids = cursor.execute("SELECT seq, name FROM sqlite_sequence").fetchall()
    yield
    with connection.cursor() as cursor:
        cursor.executemany("UPDATE sqlite_sequence SET seq = max(seq, %s) WHERE name = %s", last_ids)


def leave_one_file() -> None:
    """SQLite's last connection to close moves its log into the main file, which is what people copy."""
    if connection.vendor == "sqlite":
        connection.ensure_connection()
        connection.close()
