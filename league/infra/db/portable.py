"""Whole tables as plain values that mean the same to SQLite and to PostgreSQL."""

from base64 import b64decode
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from datetime import timedelta
from typing import Any, NamedTuple
from uuid import UUID

from django.db import connection
from django.db.models import BinaryField, Field, Model

from league.infra.db import writes
from league.infra.db.reads import CHUNK_SIZE

MICROSECOND = timedelta(microseconds=1)
Convert = Callable[[Any], Any] | None


class Codec(NamedTuple):
    """From the driver's value to JSON's and back. `None` leaves it as it is."""

    dump: Convert = None
    load: Convert = None


# In UTC without saying so: how SQLite stores a time, and how Django's PostgreSQL connections read one.
# Left to the database, because parsing and printing them in Python is slow.
_MOMENT_AS_TEXT = {
    "sqlite": "CAST({} AS TEXT)",
    "postgresql": "replace(to_char({}, 'YYYY-MM-DD HH24:MI:SS.US'), '.000000', '')",
}


def _microseconds(value: timedelta | int) -> int:
    return value // MICROSECOND if isinstance(value, timedelta) else value


def _duration(value: int) -> timedelta | int:
    return value * MICROSECOND if connection.features.has_native_duration_field else value


_PLAIN = (
    "AutoField", "BigAutoField", "BigIntegerField", "BooleanField", "CharField", "DateField", "DateTimeField",
    "IntegerField", "JSONField", "PositiveBigIntegerField", "PositiveIntegerField", "PositiveSmallIntegerField",
    "SlugField", "SmallAutoField", "SmallIntegerField", "TextField", "TimeField",
)  # fmt: skip

CODECS = dict.fromkeys(_PLAIN, Codec()) | {
    "BinaryField": Codec(bytes, b64decode),
    "DecimalField": Codec(str),
    "DurationField": Codec(_microseconds, _duration),
    # JSON has no infinity.
    "FloatField": Codec(repr, float),
    "GenericIPAddressField": Codec(str),
    "UUIDField": Codec(lambda value: UUID(str(value)).hex),
}


def stored_fields(model: type[Model]) -> list[Field]:
    return [field for field in model._meta.local_concrete_fields if not field.generated]


def codec_of(field: Any) -> Codec:
    return codec_of(field.target_field) if field.is_relation else CODECS[field.get_internal_type()]


def dump(model: type[Model]) -> Iterator[list[list[Any]]]:
    """The table in batches, each a list of columns."""
    fields = stored_fields(model)
    # One uploaded file can be larger than a whole batch of anything else.
    size = 1 if any(isinstance(field, BinaryField) for field in fields) else CHUNK_SIZE
    columns = ", ".join(map(_selected, fields))
    with connection.chunked_cursor() as cursor:
        cursor.execute(f"SELECT {columns} FROM {connection.ops.quote_name(model._meta.db_table)}")
        while rows := cursor.fetchmany(size):
            yield [_converted(codec_of(field).dump, values) for field, *values in zip(fields, *rows, strict=True)]


def load(model: type[Model], fields: Sequence[Field], columns: Sequence[Sequence[Any]]) -> int:
    converted = [_converted(codec_of(field).load, values) for field, values in zip(fields, columns, strict=True)]
    rows = list(zip(*converted, strict=True))
    writes.insert(model, [field.name for field in fields], rows)
    return len(rows)


def last_id(model: type[Model]) -> int | None:
    if not (field := model._meta.auto_field):
        return None
    with connection.cursor() as cursor:
        if connection.vendor == "postgresql":
            sql = "SELECT pg_sequence_last_value(pg_get_serial_sequence(%s, %s))"
            cursor.execute(sql, [model._meta.db_table, field.column])
        else:
            cursor.execute("SELECT max(seq) FROM sqlite_sequence WHERE name = %s", [model._meta.db_table])
        found: int | None = cursor.fetchone()[0]
    return found


def resume_ids(model: type[Model], last: int | None) -> None:
    if not (field := model._meta.auto_field):
        return
    table = model._meta.db_table
    last = max(last or 0, model._base_manager.order_by("-pk").values_list("pk", flat=True).first() or 0)
    with connection.cursor() as cursor:
        if connection.vendor == "postgresql":
            sql = "SELECT setval(pg_get_serial_sequence(%s, %s), %s, %s)"
            cursor.execute(sql, [table, field.column, last or 1, bool(last)])
        else:
            cursor.execute("DELETE FROM sqlite_sequence WHERE name = %s", [table])
            cursor.execute("INSERT INTO sqlite_sequence (name, seq) VALUES (%s, %s)", [table, last])


# For each index, and in PostgreSQL each foreign key, a statement that drops it and one that makes it again.
_REBUILDABLE = {
    "sqlite": """
        SELECT 'DROP INDEX "' || name || '"', sql FROM sqlite_master
        WHERE type = 'index' AND sql IS NOT NULL AND tbl_name = %s""",
    "postgresql": """
        WITH chosen AS (SELECT %s::regclass AS id)
        SELECT 'DROP INDEX ' || indexrelid::regclass, pg_get_indexdef(indexrelid) FROM pg_index, chosen
        WHERE indrelid = id AND NOT indisunique
        UNION ALL
        SELECT 'ALTER TABLE ' || id || ' DROP CONSTRAINT ' || quote_ident(conname),
            'ALTER TABLE ' || id || ' ADD CONSTRAINT ' || quote_ident(conname) || ' ' || pg_get_constraintdef(oid)
        FROM pg_constraint, chosen WHERE conrelid = id AND contype = 'f'""",
}


@contextmanager
def emptied_for_loading(models: Sequence[type[Model]]) -> Iterator[None]:
    """Indexes and foreign keys are built afterwards: that is several times quicker, and rows can come in any order."""
    statements = []
    with connection.cursor() as cursor:
        for model in models:
            cursor.execute(_REBUILDABLE[connection.vendor], [model._meta.db_table])
            statements += cursor.fetchall()
        for drop, _create in statements:
            cursor.execute(drop)
        for model in models:
            cursor.execute(f"DELETE FROM {connection.ops.quote_name(model._meta.db_table)}")
        yield
        if connection.vendor == "sqlite":
            cursor.execute("PRAGMA threads = 2")  # For sorting.
        for _drop, create in statements:
            cursor.execute(create)
    connection.check_constraints()
    writes.refresh_statistics(*models)


def _selected(field: Field) -> str:
    column = connection.ops.quote_name(str(field.column))
    return _MOMENT_AS_TEXT[connection.vendor].format(column) if field.get_internal_type() == "DateTimeField" else column


def _converted(convert: Convert, values: Any) -> list[Any]:
    return [None if value is None else convert(value) for value in values] if convert else values
