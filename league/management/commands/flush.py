from typing import Any

from django.core.management.commands import flush
from django.db import connections

from league.fair_play.models import FairPlayRecord
from league.infra.db.schema import protect, unprotect


class Command(flush.Command):
    """Emptying the whole site, as tests do, is the one thing that may empty the fair play log."""

    def handle(self, **options: Any) -> None:
        connection, table = connections[options["database"]], FairPlayRecord._meta.db_table
        if table not in connection.introspection.table_names():
            super().handle(**options)
            return
        unprotect(connection, table)
        try:
            # SQLite would otherwise delete row by row, looking for whatever refers to each.
            with connection.constraint_checks_disabled():
                super().handle(**options)
        finally:
            protect(connection, table)
