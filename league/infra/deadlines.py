"""A deadline is judged by when the request arrived, since a write may wait minutes for SQLite's one lock.

A request compares its deadline with `arrived_at()`. A timer calls `give_way()` before it enforces one.
"""

import mmap
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from contextvars import ContextVar
from datetime import datetime

from django.db import connection, transaction
from django.http import HttpRequest, HttpResponse
from django.utils import timezone

View = Callable[[HttpRequest], HttpResponse]

# A writer that waits for SQLite's lock tries again every tenth of a second.
TURN_SECONDS = 0.3

_arrival: ContextVar[datetime | None] = ContextVar("arrival", default=None)
# Anonymous memory is shared with forked processes, so all of one `serve` know when any of them was last overloaded.
_overloaded_at = memoryview(mmap.mmap(-1, 8)).cast("q")


def note_arrival(get_response: View) -> View:
    """Middleware, which has to come before any that uses the database."""

    def middleware(request: HttpRequest) -> HttpResponse:
        with arriving(arrived_at()):
            return get_response(request)

    return middleware


@contextmanager
def arriving(moment: datetime) -> Iterator[None]:
    """The web server knows sooner than the middleware, since a request may also wait for a thread."""
    token = _arrival.set(moment)
    try:
        yield
    finally:
        _arrival.reset(token)


def arrived_at() -> datetime:
    """Outside a request, this is now."""
    return _arrival.get() or timezone.now()


def note_overload() -> None:
    _overloaded_at[0] = int(time.time())


def was_overloaded_within(seconds: int) -> bool:
    """Whether the site has lately been too busy for a request, which may have been somebody's answer in time."""
    return time.time() - _overloaded_at[0] <= seconds


def give_way() -> None:
    """Let the requests that are waiting for the write lock go first, which SQLite does not do by itself.

    Decide what is due before calling this, and check it again under the lock afterwards.
    """
    if connection.in_atomic_block:
        return
    _wait_for_lock()
    time.sleep(TURN_SECONDS)
    while _wait_for_lock() > TURN_SECONDS:
        time.sleep(TURN_SECONDS)


def _wait_for_lock() -> float:
    """Returns how many seconds that took."""
    began = time.monotonic()
    with transaction.atomic():
        return time.monotonic() - began
