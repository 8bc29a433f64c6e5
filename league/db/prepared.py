from typing import Any, Self

from django.db import connection
from django.db.models import QuerySet
from psycopg import Cursor


class Prepared:
    """A `values_list` that is built once, with stand-ins for its values. Building costs far more than running."""

    def __init__(self, queryset: QuerySet, **stand_ins: object) -> None:
        sql, params = queryset.query.sql_with_params()
        placeholders = {stand_in: f"%({name})s" for name, stand_in in stand_ins.items()}
        # Constants are written out. Bound, they hide whether a partial index applies, so every run is planned again.
        quote = connection.schema_editor().quote_value
        written = (placeholders.get(each) or quote(each).replace("%", "%%") for each in params)
        self._sql = sql.replace("%%", "%%%%") % tuple(written)

    def first(self, **values: object) -> tuple[Any, ...] | None:
        """`values` gives the real one for each stand-in. The row is as the driver returns it."""
        with connection.cursor() as cursor:
            if cursor.db.vendor == "postgresql":
                # Django's own cursor splices the values in, so the server would plan the query afresh every time.
                cursor.cursor = _PreparingCursor(cursor.db.connection)
            cursor.execute(self._sql, values)  # type: ignore[arg-type]
            row: tuple[Any, ...] | None = cursor.fetchone()
        return row


class _PreparingCursor(Cursor):
    def execute(self, query: Any, params: Any = None, **options: Any) -> Self:
        return super().execute(query, params, prepare=True)
