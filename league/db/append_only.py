"""Tables that take new rows, and refuse any change to old ones, whoever asks.

SQLite drops a table's triggers when a migration remakes it. Follow such a migration with `append_only` again.
"""

from django.db import migrations
from django.db.backends.base.base import BaseDatabaseWrapper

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


def append_only(table: str) -> migrations.RunPython:
    return migrations.RunPython(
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
