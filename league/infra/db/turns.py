"""Long work in short transactions, between which other writers get their turn.

SQLite has one write lock and no queue for it. Whoever waits tries again at least every tenth of a second, so the lock
has to be left free for that long, or a loop of short transactions would keep them out as surely as one long one.
"""

import time
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager, suppress
from typing import TypeVar

from django.db import DatabaseError, connection, transaction

from league.infra.db.connections import checkpoint

T = TypeVar("T")

SECONDS_PER_TURN = 0.3
SECONDS_BETWEEN = 0.105
FEWEST_ROWS, FIRST_ROWS = 100, 500


class Turns:
    def __init__(self) -> None:
        self._last = self._held = self._ended = 0.0
        self._sizes: dict[object, int] = {}

    def give_way(self) -> None:
        """Time spent on other work since the last turn counts towards the pause."""
        if self._held > SECONDS_PER_TURN / 3 and connection.vendor == "sqlite":
            time.sleep(max(0, self._ended + SECONDS_BETWEEN - time.monotonic()))
            self._held = 0

    @contextmanager
    def take(self) -> Iterator[None]:
        self.give_way()
        with transaction.atomic():
            began = time.monotonic()
            yield
        # A checkpoint holds the lock too, so it is part of the turn that made it necessary.
        with suppress(DatabaseError):  # The work is stored, so it must not be reported as having failed.
            checkpoint()
        self._ended = time.monotonic()
        self._last = self._ended - began
        self._held += self._last

    def repeat(self, step: Callable[[int], int], kind: object = None) -> None:
        """`step` deals with at most so many rows, and says how many it did. Fewer means that it has finished.

        The number follows the pace of the earlier turns of this `kind`.
        """
        size = self._sizes.get(kind, FIRST_ROWS)
        while True:
            with self.take():
                done = step(size)
            if done < size:
                return
            size = max(FEWEST_ROWS, int(size * min(2, SECONDS_PER_TURN / self._last)))
            if kind:
                self._sizes[kind] = size

    def share_out(self, rows: Sequence[T], work: Callable[[Sequence[T]], object], kind: object = None) -> None:
        start = 0

        def step(size: int) -> int:
            nonlocal start
            if batch := rows[start : start + size]:
                work(batch)
            start += size
            return len(batch)

        self.repeat(step, kind)
