"""Bringing a database up to date, from any number of processes at once."""

import fcntl
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from django.core.management import call_command
from django.db import OperationalError, connection
from django.db.migrations.executor import MigrationExecutor

ADVISORY_LOCK = int.from_bytes(b"ladderhs")


@contextmanager
def schema_lock() -> Iterator[None]:
    if connection.vendor == "postgresql":
        with connection.cursor() as cursor:
            cursor.execute("SELECT pg_advisory_lock(%s)", [ADVISORY_LOCK])
        try:
            yield
        finally:
            connection.close()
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
        if executor.migration_plan(executor.loader.graph.leaf_nodes()):
            call_command("migrate", interactive=False, verbosity=0)
        call_command("createcachetable", verbosity=0)
