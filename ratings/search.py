"""Searching for the settings that predict a history best."""

from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import suppress
from copy import copy
from itertools import cycle, islice

from ratings.errors import Refused
from ratings.evaluation import Score, Trial, advance, is_contest, latest_contests
from ratings.events import Event, Match
from ratings.fitting import MOST_WORK, fit
from ratings.replay import apply
from ratings.systems.base import System

# Together these bound the time and the memory of a search, however long the history.
MOST_CANDIDATES = 100
MOST_EVENTS = 50_000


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
    advance([start], islice(earlier, max(0, count - MOST_EVENTS)))
    window = [event for event in earlier if start.can_take(event)]
    if not any(map(is_contest, window)):
        return {}

    best, values = start.system, start.system.candidate_values
    losses = {best: _log_loss(Trial(best, copy(start.states)), window)}
    names, settled = cycle(values), 0
    while settled < len(values):
        name = next(names)
        for candidate in _variations(best, name, values[name]):
            if candidate not in losses and len(losses) < MOST_CANDIDATES:
                losses[candidate] = _log_loss(Trial(candidate, copy(start.states)), window)
                progress(len(losses) / MOST_CANDIDATES)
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
    losses = {each: _log_loss(Trial(each, copy(start.states)), window) for each in candidates}
    return dict(sorted(losses.items(), key=lambda item: item[1]))


def _variations(system: System, name: str, values: Sequence[float]) -> Iterator[System]:
    for value in values:
        with suppress(Refused):
            yield system.configure({**system.values(), name: value})


def _log_loss(trial: Trial, events: Iterable[Event]) -> float:
    score = Score()
    for event in events:
        if isinstance(event, Match) and is_contest(event):
            score.add(trial.forecast(event))
        apply(trial.system, event, trial.states)
    return score.total_log_loss / score.matches
