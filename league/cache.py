from typing import Any

import redis
from django.core.cache import caches
from django.core.cache.backends.redis import RedisCache
from redis.backoff import NoBackoff
from redis.retry import Retry

from league.outages import try_redis

IDLE_SECONDS = 25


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
