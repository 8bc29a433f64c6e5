from collections.abc import Iterator
from contextlib import contextmanager
from itertools import chain
from typing import Any

from django.db import connection, transaction
from django.db.models import QuerySet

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
