"""Consistent snapshots, raw rows in bulk, and statements that the database plans only once."""

from collections.abc import Iterator
from contextlib import contextmanager
from itertools import chain
from typing import Any

from django.db import connection, transaction
from django.db.backends.utils import CursorWrapper
from django.db.models import Exists, OuterRef, QuerySet

from league.infra.text import LARGEST_ID

CHUNK_SIZE = 1000


@contextmanager
def snapshot() -> Iterator[None]:
    """Every query inside sees the database as of one moment, and blocks no writer. Do not write inside it."""
    if connection.in_atomic_block:
        yield
    elif connection.vendor == "postgresql":
        with transaction.atomic():
            with connection.cursor() as cursor:
                cursor.execute("SET TRANSACTION ISOLATION LEVEL REPEATABLE READ, READ ONLY")
            yield
    else:
        connection.ensure_connection()
        sqlite: Any = connection
        # The configured mode, IMMEDIATE, would take the one write lock.
        configured, sqlite.transaction_mode = sqlite.transaction_mode, "DEFERRED"
        try:
            with transaction.atomic():
                yield
        finally:
            sqlite.transaction_mode = configured


def raw_chunks(queryset: QuerySet) -> Iterator[list[tuple[Any, ...]]]:
    """Stream a `values_list` as the driver returns it, without Django's per-value converters."""
    sql, params = queryset.query.sql_with_params()
    # Outside a transaction, a pooler could hand the server's cursor to somebody else between two chunks.
    with connection.chunked_cursor() if connection.in_atomic_block else connection.cursor() as cursor:
        cursor.execute(sql, params)
        while rows := cursor.fetchmany(CHUNK_SIZE):
            yield rows


def raw_rows(queryset: QuerySet) -> Iterator[tuple[Any, ...]]:
    return chain.from_iterable(raw_chunks(queryset))


@contextmanager
def preparing_cursor() -> Iterator[CursorWrapper]:
    """A cursor that prepares statements. Django's own inlines the values, so PostgreSQL plans each query afresh."""
    with connection.cursor() as cursor:
        database: Any = cursor.db
        if database.vendor == "postgresql":
            cursor.cursor = database.Database.Cursor(database.connection)
        yield cursor


def without_rows_in(rows: QuerySet, others: QuerySet, field: str) -> QuerySet:
    """A subquery for the ids of the `rows` to which none of `others` points. It reads each side once."""
    if connection.vendor == "postgresql":
        return rows.filter(~Exists(others.filter(**{field: OuterRef("pk")}))).values("pk")
    # SQLite would look each row up. It walks two indexes side by side if it must sort, and only a limit makes it.
    return rows.values("pk").difference(others.values(field)).order_by("pk")[:LARGEST_ID]
