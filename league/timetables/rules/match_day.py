"""A timetable on the day: what clashes in it, and which match is called to a free court."""

from collections import defaultdict
from collections.abc import Iterable, Iterator, Mapping, Sequence
from datetime import datetime, timedelta
from enum import StrEnum
from itertools import chain
from typing import NamedTuple

Key = int | str
"""A match's id, or a knockout's node."""


class Hours(NamedTuple):
    """A stretch of time in which courts are open."""

    opens: datetime
    closes: datetime | None = None
    courts: tuple[str, ...] = ()
    """Empty for all of them."""

    def holds(self, start: datetime, end: datetime) -> bool:
        return self.opens <= start and (self.closes is None or end <= self.closes)


Courts = list[str]
AllHours = list[Hours]


class CourtTime(NamedTuple):
    """Some people's time on a court."""

    key: Key | None
    """`None` for a match of another competition."""
    court: str
    people: frozenset[int]
    start: datetime
    end: datetime
    is_fixed: bool = False
    after: tuple[Key, ...] = ()
    """The ties that decide who plays."""


class Cause(StrEnum):
    COURT = "court"
    PLAYER = "player"
    REST = "rest"
    ORDER = "order"
    HOURS = "hours"


class Clash(NamedTuple):
    key: Key
    cause: Cause
    other: Key | None = None


def joined(hours: Iterable[Hours]) -> list[Hours]:
    """In order, with those that touch or overlap made one."""
    found: list[Hours] = []
    for opens, closes, _courts in sorted(hours, key=lambda each: each.opens):
        if found and found[-1].holds(opens, opens):
            last = found.pop()
            opens, closes = last.opens, max(closes, last.closes) if closes and last.closes else None
        found.append(Hours(opens, closes))
    return found


def find_clashes(
    court_times: Iterable[CourtTime], hours: Mapping[str, Sequence[Hours]], rest: timedelta
) -> list[Clash]:
    """Both matches of a clash have it. `hours` are by court."""
    court_times = sorted(court_times, key=lambda each: each.start)
    by_key = {each.key: each for each in court_times}
    found: list[Clash] = []
    earlier: defaultdict[str | int, list[CourtTime]] = defaultdict(list)

    def add(cause: Cause, *pair: CourtTime) -> None:
        found.extend(Clash(one.key, cause, other.key) for one, other in (pair, pair[::-1]) if one.key)

    for court_time in court_times:
        if court_time.key and not any(
            each.holds(court_time.start, court_time.end) for each in hours.get(court_time.court, ())
        ):
            found += [Clash(court_time.key, Cause.HOURS)] if court_time.court else []
        for feeder in (by_key[key] for key in court_time.after if key in by_key):
            if court_time.start < feeder.end + rest:
                add(Cause.ORDER if court_time.start < feeder.end else Cause.REST, court_time, feeder)
        if court_time.court:
            for other in _still_there(earlier[court_time.court], court_time, timedelta()):
                add(Cause.COURT, court_time, other)
        for other in chain(*(_still_there(earlier[person], court_time, rest) for person in court_time.people)):
            add(Cause.PLAYER if court_time.start < other.end else Cause.REST, court_time, other)
    return list(dict.fromkeys(found))


def _still_there(earlier: list[CourtTime], court_time: CourtTime, gap: timedelta) -> list[CourtTime]:
    """The latest of `earlier` that clashes with `court_time`, which then joins them. One is enough to report."""
    while earlier and earlier[-1].end + gap <= court_time.start:
        earlier.pop()
    earlier.append(court_time)
    return earlier[-2:-1]


class Waiting(NamedTuple):
    """A match of today whose players are known."""

    court_time: CourtTime
    placed_at: datetime
    """When it was given its time."""


class CourtsNow(NamedTuple):
    """The courts at one moment."""

    now: datetime
    hours: Mapping[str, Sequence[Hours]]
    rest: timedelta
    playing: Sequence[CourtTime]
    finished: Sequence[CourtTime]
    booked: Sequence[CourtTime]
    """Pinned matches, and those of other competitions, that have not begun."""


def calls_due(courts_now: CourtsNow, waiting: Iterable[Waiting]) -> Iterator[tuple[Key, str]]:
    """Each match to call now, with its court. The earliest goes first, and to its own court if that is free."""
    free = [court for court in courts_now.hours if all(each.court != court for each in courts_now.playing)]
    resting = [each for each in courts_now.finished if courts_now.now < each.end + courts_now.rest]
    away = {person for each in (*courts_now.playing, *resting) for person in each.people}
    freed_at = {each.court: each.end for each in sorted(courts_now.finished, key=lambda each: each.end)}
    for each in sorted(
        waiting,
        key=lambda each: (each.court_time.start, not each.court_time.is_fixed, each.court_time.court not in free),
    ):
        court_time = each.court_time
        if court_time.key and away.isdisjoint(court_time.people):
            for court in sorted(free, key=lambda court: court != court_time.court):
                if _may_call(courts_now, each, court, freed_at.get(court)):
                    free.remove(court)
                    away |= court_time.people
                    yield court_time.key, court
                    break


def _may_call(courts_now: CourtsNow, waiting: Waiting, court: str, freed_at: datetime | None) -> bool:
    court_time, now = waiting.court_time, courts_now.now
    if court_time.start <= now and court == court_time.court:
        return True
    # Only a result brings a match forward. One from before it was moved does not, or a shift would undo itself.
    if court_time.is_fixed or (now < court_time.start and not (freed_at and waiting.placed_at <= freed_at)):
        return False
    end = now + (court_time.end - court_time.start)
    return any(each.holds(now, max(end, court_time.start)) for each in courts_now.hours[court]) and not any(
        (other.court == court and other.start < end and now < other.end)
        or (other.people & court_time.people and other.start < end + courts_now.rest and now < other.end)
        for other in courts_now.booked
    )
