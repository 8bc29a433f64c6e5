"""How PostgreSQL should go about our queries."""

from typing import Any

from django.db.backends.signals import connection_created
from django.dispatch import receiver


@receiver(connection_created)
def turn_off_jit(connection: Any, **kwargs: Any) -> None:
    """It would spend half a second compiling a check of who may see whom, which runs in 20 ms."""
    if connection.vendor == "postgresql":
        # Not a start-up option, which a connection pooler may refuse.
        connection.connection.execute("SET jit = off")
