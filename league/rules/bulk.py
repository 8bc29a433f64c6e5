"""Working through very many rows."""

import gc
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from threading import Lock
from typing import TypeVar

T = TypeVar("T")

# Under SQLite's limit on the parameters of one statement.
BATCH_SIZE = 10_000

_switch = Lock()


def batches(items: Sequence[T], size: int = BATCH_SIZE) -> Iterator[Sequence[T]]:
    return (items[start : start + size] for start in range(0, len(items), size))


@contextmanager
def without_collecting() -> Iterator[None]:
    """Rows hold no cycles, and searching them for some again and again as they pile up is up to a fifth of the work."""
    # Only the thread that turned it off turns it on, and none can slip in between its looking and its doing.
    with _switch:
        was_collecting = gc.isenabled()
        gc.disable()
    try:
        yield
    finally:
        if was_collecting:
            with _switch:
                gc.enable()
