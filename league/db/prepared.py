from collections.abc import Mapping
from typing import Any

from django.db import connection
from django.db.models import QuerySet
from psycopg import Cursor


class Prepared:
    """A `values_list` that is built once, with stand-ins for its values. Building costs far more than running."""

    def __init__(self, queryset: QuerySet) -> None:
        self._sql, self._params = queryset.query.sql_with_params()

    def first(self, values: Mapping[Any, Any]) -> tuple[Any, ...] | None:
        """`values` gives the real one for each stand-in. The row is as the driver returns it."""
        params = [values.get(each, each) for each in self._params]
        with connection.cursor() as cursor:
            if connection.vendor == "postgresql":
                # Django's cursor splices the values in, so the server would plan the query afresh every time.
                with connection.wrap_database_errors, Cursor(connection.connection) as bound:
                    return bound.execute(self._sql, params, prepare=True).fetchone()
            row: tuple[Any, ...] | None = cursor.execute(self._sql, params).fetchone()
        return row
