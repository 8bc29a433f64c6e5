"""Bulk writes of plain tuples. Values must be as the driver takes them: JSON as text, times through `adapt_time`."""

from collections.abc import Callable, Iterable, Sequence
from datetime import UTC, datetime
from itertools import chain, groupby
from typing import Any

from django.db import connection
from django.db.models import DO_NOTHING, Model, QuerySet
from django.db.models.deletion import get_candidate_relations_to_delete

from league.infra.batches import batches
from league.infra.db.reads import preparing_cursor

Row = Sequence[Any]

# Below this, the extra round trips of a bulk write cost more than it saves.
BULK_FROM_ROWS = 50
# Older versions of SQLite allow 999 in a statement.
MOST_PARAMETERS = 600


def adapt_time(moment: datetime) -> object:
    return connection.ops.adapt_datetimefield_value(moment)


def time_adapter() -> Callable[[datetime], object]:
    """`adapt_time` for very many. On SQLite it gives the same text in a third of the time."""
    if connection.vendor == "sqlite":
        return lambda moment: moment.astimezone(UTC).isoformat(" ").removesuffix("+00:00")
    return connection.ops.adapt_datetimefield_value


def reserve_ids(model: type[Model], count: int) -> Sequence[int]:
    """Rising ids for rows that this transaction is about to insert."""
    table = model._meta.db_table
    with connection.cursor() as cursor:
        if connection.vendor == "postgresql":
            cursor.execute("SELECT pg_get_serial_sequence(%s, 'id')", [table])
            cursor.execute("SELECT nextval(%s::regclass) FROM generate_series(1, %s)", [cursor.fetchone()[0], count])
            return [row[0] for row in cursor.fetchall()]
        cursor.execute("SELECT coalesce(max(seq), 0) FROM sqlite_sequence WHERE name = %s", [table])
        first = cursor.fetchone()[0] + 1
        return range(first, first + count)


def insert(model: type[Model], fields: Sequence[str], rows: Sequence[Row]) -> None:
    if _is_bulk_on_postgresql(rows):
        _copy(model, fields, rows)
    else:
        _insert_values(model, fields, rows)


def replace(model: type[Model], fields: Sequence[str], rows: Sequence[Row]) -> None:
    """Insert rows in place of any with the same primary key, which `fields` starts with."""
    columns, key_length = _columns(model, fields), len(model._meta.pk_fields)
    updates = ", ".join(f"{column} = excluded.{column}" for column in columns[key_length:])
    on_conflict = f"ON CONFLICT ({', '.join(columns[:key_length])}) DO UPDATE SET {updates}"
    if _is_bulk_on_postgresql(rows):
        types = [model._meta.get_field(name).db_type(connection) for name in fields]  # type: ignore[union-attr]
        arrays = ", ".join(f"%b::{kind}[]" for kind in types)
        statement = f"INSERT INTO {_table(model)} ({', '.join(columns)}) SELECT * FROM unnest({arrays}) {on_conflict}"
        with preparing_cursor() as cursor:
            # The driver pipelines these, so the server writes one batch while the next is being packed.
            by_column: Any = (list(map(list, zip(*batch, strict=True))) for batch in batches(rows, 2000))
            cursor.executemany(statement, by_column)
    else:
        _insert_values(model, fields, rows, on_conflict)


def update(
    model: type[Model], fields: Sequence[str], rows: Sequence[Row], adding: Sequence[str] = (), by: str = "id"
) -> None:
    """Each row has the new values of `fields`, the amounts to add to those in `adding`, and then the value of `by`."""
    changes = [f"{column} = %s" for column in _columns(model, fields)]
    changes += [f"{column} = {column} + %s" for column in _columns(model, adding)]
    if rows:
        with connection.cursor() as cursor:
            [key] = _columns(model, [by])
            cursor.executemany(f"UPDATE {_table(model)} SET {', '.join(changes)} WHERE {key} = %s", rows)


def delete(rows: QuerySet, count: int) -> int:
    """Delete the first so many, far faster than Django if few have anything pointing at them. Returns how many."""
    model, ids = rows.model, list(rows.values_list("pk", flat=True)[:count])
    keys, pointed_at = rows.values("pk")[:count], set[int]()
    for relation in get_candidate_relations_to_delete(model._meta):
        field: Any = relation.remote_field
        if field.remote_field.on_delete is not DO_NOTHING:
            pointers = field.model._base_manager.filter(**{f"{field.name}__in": keys})
            pointed_at.update(pointers.values_list(field.attname, flat=True))
    for batch in batches(list(pointed_at)):
        model._base_manager.filter(pk__in=batch).delete()
    for batch in batches(ids, MOST_PARAMETERS):
        with connection.cursor() as cursor:
            cursor.execute(f"DELETE FROM {_table(model)} WHERE id IN ({', '.join(['%s'] * len(batch))})", batch)
    return len(ids)


def refresh_statistics(*models: type[Model]) -> None:
    """After a bulk load PostgreSQL would plan for the old table sizes until autovacuum next comes round."""
    if connection.vendor == "postgresql":
        with connection.cursor() as cursor:
            # A large import that has analysed a table keeps that lock until it ends.
            cursor.execute(f"ANALYZE (SKIP_LOCKED) {', '.join(map(_table, models))}")


def _is_bulk_on_postgresql(rows: Sequence[Row]) -> bool:
    return connection.vendor == "postgresql" and len(rows) >= BULK_FROM_ROWS


def _copy(model: type[Model], fields: Sequence[str], rows: Iterable[Row]) -> None:
    statement = f"COPY {_table(model)} ({', '.join(_columns(model, fields))}) FROM STDIN"
    with connection.cursor() as cursor, connection.wrap_database_errors, cursor.copy(statement) as copy:
        for row in rows:
            copy.write_row(row)


def _insert_values(model: type[Model], fields: Sequence[str], rows: Sequence[Row], ending: str = "") -> None:
    """A statement for each batch takes a third less time than one for each row."""
    # To be able to undo one statement, SQLite would save each page that it changes. The transaction is undone anyway.
    is_bulk = len(rows) >= BULK_FROM_ROWS and connection.in_atomic_block
    start = f"INSERT{' OR FAIL' * is_bulk} INTO {_table(model)} ({', '.join(_columns(model, fields))}) VALUES"
    gaps = f"({', '.join(['%s'] * len(fields))})"
    for size, alike in groupby(batches(rows, MOST_PARAMETERS // len(fields)), len):
        with connection.cursor() as cursor:
            values: Any = (list(chain.from_iterable(batch)) for batch in alike)
            cursor.executemany(f"{start} {', '.join([gaps] * size)} {ending}", values)


def _table(model: type[Model]) -> str:
    return connection.ops.quote_name(model._meta.db_table)


def _columns(model: type[Model], fields: Sequence[str]) -> list[str]:
    return [connection.ops.quote_name(model._meta.get_field(name).column) for name in fields]  # type: ignore[union-attr,arg-type]
