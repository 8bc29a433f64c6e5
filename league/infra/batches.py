"""Working through very many rows, and saying how far the work has got."""

import gc
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import contextmanager
from itertools import chain, count, islice
from threading import Lock
from typing import TypeVar

T = TypeVar("T")

# Under SQLite's limit on the parameters of one statement.
BATCH_SIZE = 10_000

_switch = Lock()
Item = TypeVar("Item")

Progress = Callable[[float], None]
"""How long work reports to whoever waits for it: it is told the fraction done, now and then."""

ITEMS_PER_REPORT = 5000


def batches(items: Sequence[T], size: int = BATCH_SIZE) -> Iterator[Sequence[T]]:
    return (items[start : start + size] for start in range(0, len(items), size))


@contextmanager
def without_collecting() -> Iterator[None]:
    """Pause the garbage collector.

    Rows hold no cycles, and scanning them repeatedly takes up to a fifth of the time.
    """
    # Only the thread that turned collection off turns it back on. The lock makes checking and switching one step.
    with _switch:
        was_collecting = gc.isenabled()
        gc.disable()
    try:
        yield
    finally:
        if was_collecting:
            with _switch:
                gc.enable()


def reporting(items: Iterable[Item], expected: int, progress: Progress) -> Iterator[Item]:
    """Yield the items, and report progress after each batch, so that there is no extra cost for each item."""

    def stretches(rest: Iterator[Item]) -> Iterator[Iterator[Item]]:
        for done, first in zip(count(0, ITEMS_PER_REPORT), rest):
            if done:
                progress(done / max(done, expected))
            yield chain([first], islice(rest, ITEMS_PER_REPORT - 1))

    return chain.from_iterable(stretches(iter(items)))


def portion(progress: Progress, step: int, steps: int) -> Progress:
    return lambda fraction: progress((step + fraction) / steps)
