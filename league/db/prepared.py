from collections.abc import Mapping
from typing import Any, Self

from django.db import connection
from django.db.models import QuerySet
from psycopg import Cursor


class Prepared:
    """A `values_list` that is built once, with stand-ins for its values. Building costs far more than running."""

    def __init__(self, queryset: QuerySet) -> None:
        self._sql, self._params = queryset.query.sql_with_params()

    def first(self, values: Mapping[Any, Any]) -> tuple[Any, ...] | None:
        """`values` gives the real one for each stand-in. The row is as the driver returns it."""
        with connection.cursor() as cursor:
            if connection.vendor == "postgresql":
                # Django's own cursor splices the values in, so the server would plan the query afresh every time.
                cursor.cursor = _PreparingCursor(connection.connection)
            cursor.execute(self._sql, [values.get(each, each) for each in self._params])
            row: tuple[Any, ...] | None = cursor.fetchone()
        return row


class _PreparingCursor(Cursor):
    def execute(self, query: Any, params: Any = None, **options: Any) -> Self:
        return super().execute(query, params, prepare=True)
