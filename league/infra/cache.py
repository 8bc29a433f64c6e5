"""The shared cache, and whole responses that are kept for every visitor who would get the same one.

Redis is never essential to a request, so an outage may cost one short wait now and then, and no more.
"""

import logging
import time
from collections.abc import Callable
from functools import wraps
from typing import Any, TypeVar

import redis
from django.core.cache import caches
from django.core.cache.backends.redis import RedisCache
from django.http import HttpRequest, HttpResponse
from kombu.exceptions import OperationalError
from redis import RedisError
from redis.backoff import NoBackoff
from redis.retry import Retry

T = TypeVar("T")
logger = logging.getLogger(__name__)

PAUSE_SECONDS = 10

_paused_until = 0.0
IDLE_SECONDS = 25
View = Callable[..., HttpResponse]

# The cache counts entries, not bytes, and any query string makes a new one. A large bracket runs to a megabyte.
LARGEST_KEPT = 200_000


def try_redis(action: Callable[[], T], otherwise: Callable[[], T]) -> T:
    """After a failure, this process leaves Redis alone for a while."""
    global _paused_until
    if time.monotonic() >= _paused_until:
        try:
            return action()
        except (RedisError, OperationalError) as error:
            _paused_until = time.monotonic() + PAUSE_SECONDS
            logger.warning("Redis does not answer, so owed work will wait for it: %s", error)
    return otherwise()


def _or_database(name: str) -> Any:
    def method(self: RedisCache, *args: Any, **kwargs: Any) -> Any:
        return try_redis(
            lambda: getattr(RedisCache, name)(self, *args, **kwargs),
            lambda: getattr(caches["database"], name)(*args, **kwargs),
        )

    return method


class RedisOrDatabaseCache(RedisCache):
    """The database stands in while Redis is away, so that pages are served and rate limits still hold."""

    def __init__(self, server: Any, params: dict[str, Any]) -> None:
        # A connection that has been idle is tried first. redis-py replaces a broken one only if it may retry.
        # A timeout is not retried, since a request would then wait several times over for a silent Redis.
        retry = Retry(NoBackoff(), 1, supported_errors=(redis.ConnectionError,))
        options = {"health_check_interval": IDLE_SECONDS, "retry": retry, "socket_keepalive": True}
        super().__init__(server, params | {"OPTIONS": options | params.get("OPTIONS", {})})

    add = _or_database("add")
    get = _or_database("get")
    set = _or_database("set")
    touch = _or_database("touch")
    delete = _or_database("delete")
    has_key = _or_database("has_key")
    incr = _or_database("incr")
    get_many = _or_database("get_many")
    set_many = _or_database("set_many")
    delete_many = _or_database("delete_many")
    clear = _or_database("clear")


def kept_by(key_of: Callable[[HttpRequest, str], str | None], headers: dict[str, str]) -> Callable[[View], View]:
    """Cache a view's whole response. `key_of` names all that it depends on, or is `None` to bypass the cache."""

    def decorate(view: View) -> View:
        @wraps(view)
        def keeping(request: HttpRequest, slug: str) -> HttpResponse:
            key = key_of(request, slug)
            if key and (kept := caches["pages"].get(key)):
                return HttpResponse(kept, headers=headers)
            response = view(request, slug=slug)
            is_fit = response.status_code == 200 and len(response.content) <= LARGEST_KEPT
            # What it depends on may have changed while it was being made.
            if key and is_fit and not request.META.get("CSRF_COOKIE_NEEDS_UPDATE") and key == key_of(request, slug):
                caches["pages"].set(key, response.content)
            return response

        return keeping

    return decorate
