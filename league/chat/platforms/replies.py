"""Answering within the three seconds that both platforms allow, even while a write waits for a lock."""

import logging
import time
from collections.abc import Callable
from concurrent.futures import Future, ThreadPoolExecutor, wait
from contextvars import copy_context
from typing import TypeVar

from django.db import connection
from django.utils import timezone
from django.utils.translation import gettext as _

from league.chat.commands.dispatch import COMMANDS, answer
from league.chat.rules.messages import Incoming, Message, PlatformError, Rejected, TryLater
from league.infra.db.connections import release_connection
from league.infra.deadlines import arrived_at
from league.infra.languages import in_language

logger = logging.getLogger(__name__)

T = TypeVar("T")

PATIENCE_SECONDS = 2.0
# While one answer is late the next write may be too, and requests queue for the web server's threads.
PATIENCE_WHEN_BEHIND = 0.3
PAUSES_BETWEEN_TRIES = (1, 2, 5, 0)

# Reads have threads of their own, so that writes which wait for a lock cannot hold them up.
_reading = ThreadPoolExecutor(4, "chat-read")
_writing = ThreadPoolExecutor(8, "chat-write")
_sending = ThreadPoolExecutor(8, "chat-reply")
_late: set[Future] = set()


def answer_in_time(typed: str, read: Callable[[], Incoming], send_late: Callable[[Message], object]) -> Message | None:
    """Return the answer. If it takes too long, return `None`, and pass it to `send_late` when it is ready.

    `typed` is empty for a tap.
    """
    command = COMMANDS.get(typed.strip().partition(" ")[0].lower())
    writes = command is None or command.writes
    future = _start(_writing if writes else _reading, lambda: _answer(read))
    left = 0 if writes and _late else PATIENCE_SECONDS - (timezone.now() - arrived_at()).total_seconds()
    if wait([future], max(left, PATIENCE_WHEN_BEHIND)).done:
        return future.result()
    _late.add(future)
    future.add_done_callback(_late.discard)
    future.add_done_callback(lambda done: send_soon(send_late, done.result()))
    return None


def send_soon(send: Callable[[Message], object], message: Message) -> None:
    """Send a reply without holding up the request. It is soon out of date, so it is only tried for a few seconds."""

    def keep_trying() -> None:
        for pause in PAUSES_BETWEEN_TRIES:
            try:
                send(message)
                return
            except PlatformError as error:
                if isinstance(error, Rejected) or not pause:
                    logger.warning("A reply in chat was not delivered: %s", error)
                    return
                time.sleep(min(error.seconds or pause, 30) if isinstance(error, TryLater) else pause)

    _start(_sending, keep_trying)


def _answer(read: Callable[[], Incoming]) -> Message:
    try:
        return answer(read())
    except Exception:
        logger.exception("A chat command failed.")
        with in_language():
            return Message([_("Something went wrong on the site. Please try again in a moment.")])


def _start(threads: ThreadPoolExecutor, work: Callable[[], T]) -> Future[T]:
    if connection.in_atomic_block:
        # No other thread could see what this transaction has written.
        done: Future[T] = Future()
        done.set_result(work())
        return done

    def run() -> T:
        try:
            return work()
        finally:
            release_connection()

    # The context holds the time at which the request arrived, by which deadlines are judged.
    return threads.submit(copy_context().run, run)
