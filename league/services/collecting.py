import gc
from collections.abc import Iterator
from contextlib import contextmanager


@contextmanager
def without_collecting() -> Iterator[None]:
    """For work that piles up rows without cycles. Searching them for some again and again is a fifth of its time."""
    gc.disable()
    try:
        yield
    finally:
        gc.enable()
