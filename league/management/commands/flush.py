from typing import Any

from django.core.management.commands import flush
from django.db import connections

from league.infra.db.schema import protect, unprotect

# The table that the second migration protects.
APPEND_ONLY = "league_fairplayrecord"


class Command(flush.Command):
    """Emptying the whole site, as tests do, is the one thing that may empty the fair play log."""

    def handle(self, **options: Any) -> None:
        connection = connections[options["database"]]
        if APPEND_ONLY not in connection.introspection.table_names():
            super().handle(**options)
            return
        unprotect(connection, APPEND_ONLY)
        try:
            # SQLite would otherwise delete row by row, looking for whatever refers to each.
            with connection.constraint_checks_disabled():
                super().handle(**options)
        finally:
            protect(connection, APPEND_ONLY)
