from typing import Any

from django.core.management.commands import migrate
from django.db import connections
from django.db.migrations.executor import MigrationExecutor

from league.infra.db.upgrades import create_tables


class Command(migrate.Command):
    """A new database gets its tables in one step, which saves a new site several seconds."""

    def handle(self, *args: Any, **options: Any) -> None:
        connection = connections[options["database"]]
        is_plain = not any(options[name] for name in ("app_label", "fake", "plan", "check_unapplied", "prune"))
        if is_plain and not connection.introspection.table_names():
            executor = MigrationExecutor(connection)
            create_tables(executor, executor.loader.graph.leaf_nodes())
        super().handle(*args, **options)
