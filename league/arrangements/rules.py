"""Which times players may propose, which of them clash, and when a reminder is worth a message."""

from collections.abc import Collection, Mapping, Sequence
from datetime import datetime, timedelta
from typing import NamedTuple

from ratings.errors import Refused
from ratings.translation import gettext as _

MOST_TIMES = 5
LONGEST_PLACE = 100
FURTHEST_AHEAD = timedelta(days=366)
LATE_AFTER = timedelta(hours=3)
"""How long after its start a match without a result is overdue."""

BEFORE_START, BEFORE_DEADLINE = timedelta(days=1), timedelta(days=2)
SWEPT_UP = timedelta(days=1)
"""A message also covers what would fall due this soon after it."""
QUIET = timedelta(hours=12)
BIG_MOVE = timedelta(hours=1)

Times = tuple[datetime, ...]


class Occasion(NamedTuple):
    """A start or a deadline that someone should be reminded of."""

    topic: str
    """The same for as long as it is about the same thing, however often that moves."""
    moment: datetime
    notice: timedelta

    def is_within(self, now: datetime, slack: timedelta = timedelta()) -> bool:
        return self.moment - self.notice - slack <= now


class Told(NamedTuple):
    moment: datetime
    sent_at: datetime


def tidy_times(times: Collection[datetime]) -> Times:
    if not times:
        raise Refused(_("Give at least one day and time."))
    if len({*times}) > MOST_TIMES:
        raise Refused(_("Propose at most %(limit)s times.") % {"limit": MOST_TIMES})
    return tuple(sorted({*times}))


def overlap(start: datetime, minutes: int, other_start: datetime, other_minutes: int) -> bool:
    return -timedelta(minutes=minutes) < start - other_start < timedelta(minutes=other_minutes)


def worth_telling(occasions: Sequence[Occasion], told: Mapping[str, Told], now: datetime) -> list[Occasion]:
    """What a person's next message covers, if one is owed now. The occasions are all still to come.

    After a message there is a quiet time, so a day of short rounds and small delays does not bring twenty more. Only
    a big move of something that they were told about breaks it.
    """
    news = [each for each in occasions if each.topic not in told or told[each.topic].moment != each.moment]
    owed = [each for each in news if each.is_within(now)]
    if any(now - each.sent_at < QUIET for each in told.values()):
        owed = [each for each in owed if each.topic in told and abs(each.moment - told[each.topic].moment) >= BIG_MOVE]
    return [each for each in news if each.is_within(now, SWEPT_UP)] if owed else []
