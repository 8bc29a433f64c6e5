"""Events at one moment are rated in the order they were stored, so a row inserted among imported ones needs room."""

from collections.abc import Sequence
from datetime import datetime, time, timedelta
from math import inf
from typing import NamedTuple

TICK = timedelta(microseconds=1)
REACH = timedelta(seconds=1)
"""Far more than ticks add up to. A match that is further than this from its row's time was moved by hand."""


class Stored(NamedTuple):
    at: datetime
    id: int


def is_whole_day(local: datetime) -> bool:
    """Midnight stands for the whole day, and so do the ticks after it."""
    return local.time().replace(microsecond=0) == time.min


def arrange(rows: Sequence[Stored | None], moment: datetime) -> list[datetime]:
    """Times that put rows of one moment in file order. `None` is a new row; stored ones move only if they must."""
    stored = [index for index, row in enumerate(rows) if row]
    last_stored = stored[-1] if stored else -1
    at = next((row.at for row in rows if row), moment)
    previous: float = 0
    times = []
    for index, row in enumerate(rows):
        if row is None:
            at, previous = max(at, moment) if index > last_stored else at, inf
        elif row.at < at - REACH:
            times.append(row.at)
            continue
        else:
            at, previous = max(row.at, at if row.id > previous else at + TICK), row.id
        times.append(at)
    return times
