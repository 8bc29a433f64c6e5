"""Searching for the settings that predict a history best."""

from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import suppress
from copy import copy
from itertools import cycle, islice
from typing import Any

from ratings.errors import Refused
from ratings.evaluation import Score, Trial, advance, is_contest, latest_contests
from ratings.events import Event
from ratings.fitting import MOST_WORK, fit
from ratings.state import States
from ratings.systems.base import System

# Together these bound the time and the memory of a search, however long the history.
MOST_CANDIDATES = 100
MOST_EVENTS = 50_000
SMOOTH_FROM_EVENTS = 20_000
"""With this many, luck makes no dips in the loss, so the values beyond a worse one need not be tried."""


def search(
    start: Trial, events: Iterable[Event], count: int, progress: Callable[[float], None] = lambda fraction: None
) -> dict[System, float]:
    """The log loss of each candidate on the first `count` events, best first. Of equals, the one tried first wins.

    One setting is varied at a time, until none improves. Only the last `MOST_EVENTS` judge the candidates, which all
    take over the states that `start` reaches before those.
    """
    earlier = islice(events, count)
    if start.system.doubts:
        return _fitted(start, earlier, progress)
    advance(start, islice(earlier, max(0, count - MOST_EVENTS)))
    window = [event for event in earlier if start.can_take(event)]
    if not any(map(is_contest, window)):
        return {}

    best, values = start.system, start.system.candidate_values
    losses = {best: _log_loss(best, start.states, window)}
    names, settled = cycle(values), 0
    while settled < len(values):
        name = next(names)
        for direction in _directions(best.values()[name], values[name]):
            previous = best
            for candidate in _variations(best, name, direction):
                if candidate not in losses:
                    if len(losses) == MOST_CANDIDATES:
                        break
                    losses[candidate] = _log_loss(candidate, start.states, window)
                    progress(len(losses) / MOST_CANDIDATES)
                if len(window) >= SMOOTH_FROM_EVENTS and losses[candidate] > losses[previous]:
                    break
                previous = candidate
        leader = min(losses, key=losses.__getitem__)
        best, settled = leader, settled + 1 if leader == best else 1
    return dict(sorted(losses.items(), key=lambda item: item[1]))


def _fitted(start: Trial, events: Iterable[Event], progress: Callable[[float], None]) -> dict[System, float]:
    """A system that fits itself has one candidate besides `start`."""
    window = [event for event in latest_contests(events, MOST_WORK)[0] if start.can_take(event)]
    if not window:
        return {}
    values = fit(start.system, window, starts=start.states.starting_ratings, progress=progress)
    candidates = start.system, start.system.configure(start.system.values() | values)
    losses = {each: _log_loss(each, start.states, window) for each in candidates}
    return dict(sorted(losses.items(), key=lambda item: item[1]))


def _directions(current: Any, values: Sequence[float]) -> tuple[list[float], list[float]]:
    """The lower values and the higher, each starting with the nearest."""
    rising = sorted(values)
    return [each for each in reversed(rising) if each < current], [each for each in rising if each > current]


def _variations(system: System, name: str, values: Sequence[float]) -> Iterator[System]:
    for value in values:
        with suppress(Refused):
            yield system.configure({**system.values(), name: value})


def _log_loss(system: System, states: States, window: Iterable[Event]) -> float:
    score = Score.of(Trial(system, copy(states), skips_checks=True).run(window))
    return score.total_log_loss / score.matches
