from collections.abc import Mapping
from typing import Any

from django.db import connection
from django.db.models import QuerySet


class Prepared:
    """A `values_list` that is built once, with stand-ins for its values. Building costs far more than running."""

    def __init__(self, queryset: QuerySet) -> None:
        self._sql, self._params = queryset.query.sql_with_params()

    def first(self, values: Mapping[Any, Any]) -> tuple[Any, ...] | None:
        """`values` gives the real one for each stand-in. The row is as the driver returns it."""
        with connection.cursor() as cursor:
            cursor.execute(self._sql, [values.get(each, each) for each in self._params])
            row: tuple[Any, ...] | None = cursor.fetchone()
        return row
