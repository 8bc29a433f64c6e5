"""Settings that are each valid, but will not do what was meant. `serve`, `worker` and `check` report them."""

from collections.abc import Iterator
from typing import Any

from django.conf import settings
from django.core.checks import CheckMessage, Error, Warning, register
from redis import Redis, RedisError

from league import environment


@register()
def check_configuration(**kwargs: Any) -> list[CheckMessage]:
    return [*_email(), *_secret_key(), *_redis()]


def _email() -> Iterator[CheckMessage]:
    hint = "Set SITE_URL to the address that people type to reach this site."
    if settings.EMAIL_URL and "*" in settings.ALLOWED_HOSTS:
        yield Error("Without SITE_URL, a visitor could choose where links in emails lead.", hint, id="league.E001")
    elif settings.EMAIL_URL and not environment.value("SITE_URL"):
        yield Warning(f"Links in emails will lead to {settings.SITE_URL}.", hint, id="league.W001")


def _secret_key() -> Iterator[CheckMessage]:
    file = settings.HOME / "secret_key"
    if file.exists() and file.stat().st_mode & 0o077:
        yield Warning("Other users of this machine can read the secret key.", f"chmod 600 {file}", id="league.W002")
    if len(settings.SECRET_KEY) < 32:
        hint = "Use 50 random characters or more, or unset it to have one made for you."
        yield Warning("SECRET_KEY is short enough to be guessed.", hint, id="league.W003")


def _redis() -> Iterator[CheckMessage]:
    if not settings.REDIS_URL:
        return
    if not environment.value("DATABASE_URL"):
        hint = "Unset REDIS_URL and `serve` runs jobs itself. For several machines, set DATABASE_URL to PostgreSQL."
        yield Warning("With SQLite, every worker must share this machine and data folder.", hint, id="league.W004")
    try:
        with Redis.from_url(settings.REDIS_URL, **settings.REDIS_TIMEOUTS) as redis:
            redis.ping()
    except RedisError as error:
        hint = "Check REDIS_URL. Results are accepted meanwhile, but recalculations wait."
        yield Warning(f"Redis does not answer: {error}", hint, id="league.W005")
