from django.db import connection
from django.db.models import Exists, OuterRef, QuerySet

from league.rules.ids import LARGEST_ID


def without_rows_in(rows: QuerySet, others: QuerySet, field: str) -> QuerySet:
    """A subquery for the ids of the `rows` to which none of `others` points. It reads each side once."""
    if connection.vendor == "postgresql":
        return rows.filter(~Exists(others.filter(**{field: OuterRef("pk")}))).values("pk")
    # SQLite would look each row up. It walks two indexes side by side if it must sort, and only a limit makes it.
    return rows.values("pk").difference(others.values(field)).order_by("pk")[:LARGEST_ID]
