"""Bringing a database up to date, from any number of processes at once."""

import fcntl
import time
from collections.abc import Iterator, Sequence
from contextlib import closing, contextmanager
from pathlib import Path

from django.apps.registry import Apps
from django.core.exceptions import ImproperlyConfigured
from django.core.management import call_command
from django.db import OperationalError, connection
from django.db.backends.utils import CursorWrapper
from django.db.migrations.executor import MigrationExecutor
from django.db.migrations.loader import MigrationLoader

from league.infra.db.diagnosis import encoding
from league.infra.db.schema import Storage, keeping_last_ids

Migrations = Sequence[tuple[str, str]]
ADVISORY_LOCK = int.from_bytes(b"ladderhs")
POLL_SECONDS = 0.1


@contextmanager
def schema_lock() -> Iterator[None]:
    if connection.vendor == "postgresql":
        # Held by a transaction on a connection of its own. A pooler would keep a session's lock after we had gone.
        with closing(connection.copy()) as holder, holder.cursor() as cursor:
            while not _try_lock(cursor):
                time.sleep(POLL_SECONDS)
            yield
            cursor.execute("ROLLBACK")
    else:
        # Taken before connecting: switching a new file to WAL fails, rather than waits, if another process is at it.
        try:
            file = Path(f"{connection.settings_dict['NAME']}.lock").open("a")  # noqa: SIM115
        except OSError as error:
            raise OperationalError(error) from None
        with file:
            fcntl.flock(file, fcntl.LOCK_EX)
            yield


def prepare_database() -> None:
    with schema_lock():
        executor = MigrationExecutor(connection)
        require_usable(executor.loader)
        if executor.migration_plan(executor.loader.graph.leaf_nodes()):
            with keeping_last_ids():
                call_command("migrate", interactive=False, verbosity=0)
        call_command("createcachetable", verbosity=0)


def create_tables(executor: MigrationExecutor, targets: Migrations) -> Apps:
    """Give an empty database the tables that these migrations lead to, and return their models.

    Running the migrations one by one takes several times as long, and there are no rows for them to convert.
    """
    plan = [migration for migration, _backwards in executor.migration_plan(list(targets), clean_start=True)]
    registry = executor.loader.project_state(list(targets)).apps
    with executor.connection.schema_editor() as editor:
        for model in registry.get_models():
            if model._meta.can_migrate(executor.connection):
                editor.create_model(model)
        for migration in plan:
            for operation in migration.operations:
                if isinstance(operation, Storage):
                    operation.code(registry, editor)
            executor.record_migration(migration)
    return registry


def require_usable(loader: MigrationLoader) -> None:
    """Refuse a database that answers, but in which this code would fail later or write wrongly."""
    if is_ahead_of_code(loader):
        raise ImproperlyConfigured("The database belongs to a newer Ladderhouse. Upgrade this one to use it.")
    if (found := encoding()) != "UTF8":
        raise ImproperlyConfigured(f"The database is in {found}. Make another: createdb -E UTF8 -T template0 NAME")


def is_ahead_of_code(loader: MigrationLoader | None = None) -> bool:
    loader = loader or MigrationLoader(connection)
    squashed = {key for migration in loader.replacements.values() for key in migration.replaces}
    unknown = loader.applied_migrations.keys() - loader.disk_migrations.keys() - squashed
    return any(app in loader.migrated_apps for app, _name in unknown)


def _try_lock(cursor: CursorWrapper) -> bool:
    """Try the lock without waiting. Waiting would tie up a pooler's session, which the lock's holder may need."""
    cursor.execute("BEGIN; SET LOCAL idle_in_transaction_session_timeout = 0")
    cursor.execute("SELECT pg_try_advisory_xact_lock(%s)", [ADVISORY_LOCK])
    if not (is_held := bool(cursor.fetchone()[0])):
        cursor.execute("ROLLBACK")
    return is_held
