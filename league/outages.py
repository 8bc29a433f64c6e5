"""Redis is never essential to a request, so an outage may cost one short wait now and then, and no more."""

import logging
import time
from collections.abc import Callable
from typing import TypeVar

from kombu.exceptions import OperationalError
from redis import RedisError

T = TypeVar("T")
logger = logging.getLogger(__name__)

PAUSE_SECONDS = 10

_paused_until = 0.0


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
