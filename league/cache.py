from typing import Any

from django.core.cache import caches
from django.core.cache.backends.redis import RedisCache

from league.outages import try_redis


def _or_database(name: str) -> Any:
    def method(self: RedisCache, *args: Any, **kwargs: Any) -> Any:
        return try_redis(
            lambda: getattr(RedisCache, name)(self, *args, **kwargs),
            lambda: getattr(caches["database"], name)(*args, **kwargs),
        )

    return method


class RedisOrDatabaseCache(RedisCache):
    """The database stands in while Redis is away, so that pages are served and rate limits still hold."""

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
