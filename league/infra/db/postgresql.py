"""Preparing each connection to PostgreSQL, which may be a connection to a pooler."""

from typing import Any

from django.db.backends.signals import connection_created
from django.dispatch import receiver


@receiver(connection_created)
def prepare_connection(connection: Any, **kwargs: Any) -> None:
    if connection.vendor != "postgresql":
        return
    driver = connection.connection
    # JIT would spend half a second compiling a check of who may see whom, which runs in 20 ms.
    # It is not turned off by a start-up option, which a pooler may refuse.
    answer = driver.execute("SELECT pg_backend_pid(), set_config('jit', 'off', false)", prepare=False)
    # A pooler makes up the process id that it greets us with.
    if answer.fetchone()[0] != driver.info.backend_pid:
        # Each transaction may reach another session, which lacks the statements and cursors of the last.
        driver.prepare_threshold = None
        connection.settings_dict["DISABLE_SERVER_SIDE_CURSORS"] = True
