"""Settings that are each valid, but will not do what was meant. `serve`, `worker` and `check` report them.

Processes that share a database have to share some settings, so each that keeps running leaves a note of its own.
"""

import socket
from collections.abc import Iterator
from datetime import timedelta
from typing import Any

from django.conf import settings
from django.core.cache import caches
from django.core.checks import CheckMessage, Error, Warning, register
from django.core.exceptions import ImproperlyConfigured
from django.core.mail import get_connection
from django.db import DatabaseError, connection
from django.db.migrations.loader import MigrationLoader
from django.utils.crypto import salted_hmac

from league.infra import environment
from league.infra.db import diagnosis
from league.infra.db.upgrades import require_usable

KEY = "started-with"
# A job's lease lasts 20 seconds, and is read by other machines.
MOST_CLOCK_DIFFERENCE = timedelta(seconds=5)
IF_DIFFERENT = {
    "SECRET_KEY": "people are signed out whenever they reach another machine",
    "SITE_URL": "links lead to different places",
    "TIME_ZONE": "matches are put on different days",
}


def leave_note(command: str) -> None:
    caches["database"].set(KEY, (f"`{command}` on {socket.gethostname()}", _shared_settings()), timeout=None)


def disagreements() -> dict[str, str]:
    """For each setting that differs from the last note, a sentence that says how."""
    who, theirs = caches["database"].get(KEY, ("", {}))
    return {
        name: f"{who} was last started with another SECRET_KEY."
        if name == "SECRET_KEY"
        else f"{name} is {ours} here, but was {theirs[name]} when {who} last started."
        for name, ours in _shared_settings().items()
        if theirs.get(name, ours) != ours
    }


def _shared_settings() -> dict[str, str]:
    return {
        "SECRET_KEY": salted_hmac(KEY, "", algorithm="sha256").hexdigest()[:8],
        # Without it, each process goes by its own port.
        "SITE_URL": settings.SITE_URL if environment.value("SITE_URL") else "not set",
        "TIME_ZONE": settings.TIME_ZONE,
    }


@register()
def check_email(**kwargs: Any) -> Iterator[CheckMessage]:
    hint = "Set SITE_URL to the address that people type to reach this site."
    if settings.EMAIL_URL and "*" in settings.ALLOWED_HOSTS:
        yield Error("Without SITE_URL, a visitor could choose where links in emails lead.", hint, id="league.E001")
    elif settings.EMAIL_URL and not environment.value("SITE_URL"):
        yield Warning(f"Links in emails will lead to {settings.SITE_URL}.", hint, id="league.W001")


@register()
def check_secret_key(**kwargs: Any) -> Iterator[CheckMessage]:
    file = settings.HOME / "secret_key"
    if file.exists() and file.stat().st_mode & 0o077:
        yield Warning("Other users of this machine can read the secret key.", f"chmod 600 {file}", id="league.W002")
    if len(settings.SECRET_KEY) < 32:
        hint = "Use 50 random characters or more, or unset it to have one made for you."
        yield Warning("SECRET_KEY is short enough to be guessed.", hint, id="league.W003")


@register()
def check_redis(**kwargs: Any) -> Iterator[CheckMessage]:
    if not settings.REDIS_URL:
        return
    from redis import Redis, RedisError

    if diagnosis.is_a_file():
        hint = "Unset REDIS_URL and `serve` runs jobs itself. For several machines, set DATABASE_URL to PostgreSQL."
        yield Warning("With SQLite, every worker must share this machine and data folder.", hint, id="league.W004")
    try:
        with Redis.from_url(settings.REDIS_URL, **settings.REDIS_TIMEOUTS) as redis:
            redis.ping()
    except RedisError as error:
        hint = "Check REDIS_URL. Results are accepted meanwhile, but recalculations wait."
        yield Warning(f"Redis does not answer: {error}", hint, id="league.W005")
    except (TypeError, ValueError) as error:
        yield Error(f"REDIS_URL has an option that cannot be used: {error}", "Check what follows ?.", id="league.E003")


@register()
def check_database(**kwargs: Any) -> Iterator[CheckMessage]:
    try:
        require_usable(MigrationLoader(connection))
        if (apart := diagnosis.clock_difference()) > MOST_CLOCK_DIFFERENCE:
            problem = f"This machine's clock is {apart.total_seconds():.0f} seconds from the database's."
            yield Warning(problem, "Turn on time synchronisation on both.", id="league.W006")
        if settings.CACHES["database"]["LOCATION"] in connection.introspection.table_names():
            for name, problem in disagreements().items():
                hint = f"If you changed it, restart the others too. While it differs, {IF_DIFFERENT[name]}."
                yield Warning(problem, hint, id="league.W007")
    except DatabaseError as error:
        yield Error(diagnosis.describe(error) or str(error), id="league.E002")
    except ImproperlyConfigured as refusal:
        # Only a warning, because an error would also stop the commands that could diagnose the problem.
        yield Warning(str(refusal), id="league.W010")


@register(deploy=True)
def check_https(**kwargs: Any) -> Iterator[CheckMessage]:
    if not settings.SITE_URL.startswith("https:"):
        hint = "Put an HTTPS proxy in front, and set SITE_URL to its https:// address."
        yield Warning("Passwords and cookies cross the network unencrypted.", hint, id="league.W008")


@register(deploy=True)
def check_mail_server(**kwargs: Any) -> Iterator[CheckMessage]:
    try:
        with get_connection():
            pass
    except OSError as error:
        yield Warning(f"Cannot use the mail server: {error}", "Check EMAIL_URL.", id="league.W009")
