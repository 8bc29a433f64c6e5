from collections.abc import Callable, Iterable, Iterator
from itertools import chain, count, islice
from typing import TypeVar

T = TypeVar("T")

Progress = Callable[[float], None]
"""How long work reports to whoever waits for it: it is told the fraction done, now and then."""

ITEMS_PER_REPORT = 5000


def reporting(items: Iterable[T], expected: int, progress: Progress) -> Iterator[T]:
    """The same items. They go by in stretches, so that each costs nothing extra."""

    def stretches(rest: Iterator[T]) -> Iterator[Iterator[T]]:
        for done, first in zip(count(0, ITEMS_PER_REPORT), rest):
            if done:
                progress(done / max(done, expected))
            yield chain([first], islice(rest, ITEMS_PER_REPORT - 1))

    return chain.from_iterable(stretches(iter(items)))


def portion(progress: Progress, step: int, steps: int) -> Progress:
    return lambda fraction: progress((step + fraction) / steps)
