"""Statements that the database plans once, and whose values travel apart from their text."""

from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any

from django.db import connection
from django.db.backends.utils import CursorWrapper
from django.db.models import QuerySet


@contextmanager
def preparing_cursor() -> Iterator[CursorWrapper]:
    """On PostgreSQL, Django's own splices the values in, for the server to parse and plan afresh every time."""
    with connection.cursor() as cursor:
        database: Any = cursor.db
        if database.vendor == "postgresql":
            cursor.cursor = database.Database.Cursor(database.connection)
        yield cursor


class Prepared:
    """A `values_list` that is built once, with stand-ins for its values. Building costs far more than running."""

    def __init__(self, queryset: QuerySet, **stand_ins: object) -> None:
        sql, params = queryset.query.sql_with_params()
        placeholders = {stand_in: f"%({name})s" for name, stand_in in stand_ins.items()}
        # Constants are written out. Bound, they hide whether a partial index applies, so every run is planned again.
        quote = connection.schema_editor().quote_value
        written = (placeholders.get(each) or quote(each).replace("%", "%%") for each in params)
        self._sql = sql.replace("%%", "%%%%") % tuple(written)

    def first(self, **values: Any) -> tuple[Any, ...] | None:
        """`values` gives the real one for each stand-in. The row is as the driver returns it."""
        with preparing_cursor() as cursor:
            cursor.execute(self._sql, values)
            row: tuple[Any, ...] | None = cursor.fetchone()
        return row
