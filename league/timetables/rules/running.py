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


class Stay(NamedTuple):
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


def find_clashes(stays: Iterable[Stay], hours: Mapping[str, Sequence[Hours]], rest: timedelta) -> list[Clash]:
    """Both matches of a clash have it. `hours` are by court."""
    stays = sorted(stays, key=lambda each: each.start)
    by_key = {each.key: each for each in stays}
    found: list[Clash] = []
    earlier: defaultdict[str | int, list[Stay]] = defaultdict(list)

    def add(cause: Cause, *pair: Stay) -> None:
        found.extend(Clash(one.key, cause, other.key) for one, other in (pair, pair[::-1]) if one.key)

    for stay in stays:
        if stay.key and not any(each.holds(stay.start, stay.end) for each in hours.get(stay.court, ())):
            found += [Clash(stay.key, Cause.HOURS)] if stay.court else []
        for feeder in (by_key[key] for key in stay.after if key in by_key):
            if stay.start < feeder.end + rest:
                add(Cause.ORDER if stay.start < feeder.end else Cause.REST, stay, feeder)
        if stay.court:
            for other in _still_there(earlier[stay.court], stay, timedelta()):
                add(Cause.COURT, stay, other)
        for other in chain(*(_still_there(earlier[person], stay, rest) for person in stay.people)):
            add(Cause.PLAYER if stay.start < other.end else Cause.REST, stay, other)
    return list(dict.fromkeys(found))


def _still_there(earlier: list[Stay], stay: Stay, gap: timedelta) -> list[Stay]:
    """The latest of `earlier` that is in the way of `stay`, which then joins them. One is enough to show a clash."""
    while earlier and earlier[-1].end + gap <= stay.start:
        earlier.pop()
    earlier.append(stay)
    return earlier[-2:-1]


class Waiting(NamedTuple):
    """A match of today whose players are known."""

    stay: Stay
    placed_at: datetime
    """When it was given its time."""


class Scene(NamedTuple):
    """The courts at one moment."""

    now: datetime
    hours: Mapping[str, Sequence[Hours]]
    rest: timedelta
    playing: Sequence[Stay]
    finished: Sequence[Stay]
    booked: Sequence[Stay]
    """Pinned matches, and those of other competitions, that have not begun."""


def calls_due(scene: Scene, waiting: Iterable[Waiting]) -> Iterator[tuple[Key, str]]:
    """Each match to call now, with its court. The earliest goes first, and to its own court if that is free."""
    free = [court for court in scene.hours if all(each.court != court for each in scene.playing)]
    resting = [each for each in scene.finished if scene.now < each.end + scene.rest]
    away = {person for each in (*scene.playing, *resting) for person in each.people}
    freed_at = {each.court: each.end for each in sorted(scene.finished, key=lambda each: each.end)}
    for each in sorted(
        waiting, key=lambda each: (each.stay.start, not each.stay.is_fixed, each.stay.court not in free)
    ):
        stay = each.stay
        if stay.key and away.isdisjoint(stay.people):
            for court in sorted(free, key=lambda court: court != stay.court):
                if _may_call(scene, each, court, freed_at.get(court)):
                    free.remove(court)
                    away |= stay.people
                    yield stay.key, court
                    break


def _may_call(scene: Scene, waiting: Waiting, court: str, freed_at: datetime | None) -> bool:
    stay, now = waiting.stay, scene.now
    if stay.start <= now and court == stay.court:
        return True
    # Only a result brings a match forward. One from before it was moved does not, or a shift would undo itself.
    if stay.is_fixed or (now < stay.start and not (freed_at and waiting.placed_at <= freed_at)):
        return False
    end = now + (stay.end - stay.start)
    return any(each.holds(now, max(end, stay.start)) for each in scene.hours[court]) and not any(
        (other.court == court and other.start < end and now < other.end)
        or (other.people & stay.people and other.start < end + scene.rest and now < other.end)
        for other in scene.booked
    )
