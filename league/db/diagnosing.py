"""Faults in how a database was set up, as opposed to bugs in what is asked of it."""

from datetime import timedelta

from django.db import DatabaseError, NotSupportedError, OperationalError, connection
from django.db.migrations.exceptions import MigrationSchemaMissing
from django.utils import timezone

NOT_PERMITTED, READ_ONLY = "42501", "25006"


def describe(error: DatabaseError) -> str | None:
    """What to tell the operator, unless it is a bug."""
    if isinstance(error, MigrationSchemaMissing) and isinstance(error.__context__, DatabaseError):
        error = error.__context__
    state = getattr(error.__cause__, "sqlstate", None)
    if state == NOT_PERMITTED:
        advice = "Make the user in DATABASE_URL the owner of the database and its tables."
    # The bare class is SQLite's word for a file that is no database.
    elif state == READ_ONLY or type(error) in (DatabaseError, OperationalError, NotSupportedError):
        advice = (
            "Check DATABASE_URL, and who owns the files in the data folder." if is_a_file() else "Check DATABASE_URL."
        )
    else:
        return None
    cause = str(error).partition("\nLINE ")[0]
    return f"Cannot use the database: {' '.join(cause.split())}\n{advice}"


def is_a_file() -> bool:
    return connection.vendor == "sqlite"


def encoding() -> str:
    if is_a_file():
        return "UTF8"
    connection.ensure_connection()
    return str(connection.connection.info.parameter_status("server_encoding"))


def clock_difference() -> timedelta:
    """The least by which the server's clock and this machine's can be apart, however slow the answer was."""
    if is_a_file():
        return timedelta()
    with connection.cursor() as cursor:
        asked = timezone.now()
        cursor.execute("SELECT clock_timestamp()")
        [theirs] = cursor.fetchone()
    return max(timedelta(), asked - theirs, theirs - timezone.now())
