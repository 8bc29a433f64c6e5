"""How well a system predicts a history. Each match is predicted before the one fold rates it."""

from collections import deque
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, field
from itertools import combinations, compress, islice
from math import floor, log
from operator import add
from typing import NamedTuple, TypeGuard

from ratings.errors import Refused
from ratings.events import DRAW, Event, Match, Reversal, Side, duel_result, players_of
from ratings.replay import apply
from ratings.state import States
from ratings.systems.base import System, home_of

BINS = 10
# With fewer, luck decides which of two similar settings comes first.
FEW_MATCHES = 200
# A system that was certain and wrong would otherwise lose infinitely.
LEAST_CHANCE = 1e-9
_GREATEST_CHANCE = 1 - LEAST_CHANCE
EVENTS_IN_A_STRETCH = 1000

Forecast = Sequence[tuple[float, float]]
"""The expected score and the result of each duel in a match. Two sides make one duel."""


class Bin(NamedTuple):
    """Matches whose favourites had much the same chance."""

    matches: float
    expected: float
    observed: float


@dataclass
class Score:
    """Running totals, in which a match weighs the same however many duels it has."""

    matches: int = 0
    total_log_loss: float = 0
    total_brier: float = 0
    totals_by_bin: list[list[float]] = field(default_factory=lambda: [[0, 0, 0] for _ in range(BINS)])

    @classmethod
    def of(cls, forecasts: Iterable[Forecast]) -> "Score":
        matches, log_loss, brier, bins = 0, 0.0, 0.0, cls().totals_by_bin
        for forecast in forecasts:
            matches += 1
            weight = 1 / len(forecast)
            for expected, result in forecast:
                # Seen from the favourite's side, because many histories always name the winner first.
                if expected < DRAW:
                    expected, result = 1.0 - expected, 1.0 - result
                if expected > _GREATEST_CHANCE:
                    expected = _GREATEST_CHANCE
                log_loss -= weight * (result * log(expected) + (1.0 - result) * log(1.0 - expected))
                brier += weight * (expected - result) * (expected - result)
                totals = bins[floor((expected - DRAW) * 2.0 * BINS)]
                totals[0] += weight
                totals[1] += weight * expected
                totals[2] += weight * (result if expected > DRAW else DRAW)
        return cls(matches, log_loss, brier, bins)

    def include(self, other: "Score") -> None:
        self.matches += other.matches
        self.total_log_loss += other.total_log_loss
        self.total_brier += other.total_brier
        for own, more in zip(self.totals_by_bin, other.totals_by_bin, strict=True):
            own[:] = map(add, own, more)

    @property
    def log_loss(self) -> float | None:
        return self.total_log_loss / self.matches if self.matches else None

    @property
    def brier(self) -> float | None:
        return self.total_brier / self.matches if self.matches else None

    @property
    def calibration(self) -> list[Bin]:
        return [Bin(count, said / count, seen / count) for count, said, seen in self.totals_by_bin if count]


@dataclass
class Scorecard:
    own: Score = field(default_factory=Score)
    """On every match that the system can rate."""
    shared: Score = field(default_factory=Score)
    """On those that every system in the comparison can rate. Only these compare fairly."""
    skipped: int = 0
    latest: Score = field(default_factory=Score)
    """On the shared matches that a search for settings never saw."""


@dataclass
class Comparison:
    cards: list[Scorecard]
    coin_toss: Score = field(default_factory=Score)
    """On the shared matches."""

    @property
    def covers_different_matches(self) -> bool:
        return any(card.own.matches != card.shared.matches for card in self.cards)


class Trial(NamedTuple):
    """A system partway through a history."""

    system: System
    states: States
    skips_checks: bool = False
    """Whether it is known to accept every result that it will meet."""

    def can_take(self, event: Event) -> bool:
        """In a system without reversals, a voided match is as if never played."""
        if not isinstance(event, (Match, Reversal)):
            return True
        if (isinstance(event, Reversal) or event.reversed) and not self.system.voids_by_reversal:
            return False
        if self.skips_checks:
            return True
        try:
            self.system.check(event.sides, event.multiplier if isinstance(event, Match) else 0)
        except Refused:
            return False
        return True

    def forecast(self, match: Match) -> Forecast:
        chances, day, home = self.system.chances, match.day, home_of(match.sides)
        rated = [([self.states[player] for player in side.players], side) for side in match.sides]
        return [
            (chances(own, other, day=day, home=home).expected, duel_result(a, b))
            for (own, a), (other, b) in combinations(rated, 2)
        ]

    def run(self, events: Iterable[Event]) -> Iterator[Forecast]:
        """Advance past the events, and yield each contest's forecast. It is empty if the system cannot rate it."""
        system, states = self.system, self.states
        for event in events:
            if not is_contest(event):
                advance(self, [event])
            elif not self.can_take(event):
                yield ()
            elif len(sides := event.sides) == 2:
                yield ((system.play_duel(event, states), duel_result(sides[0], sides[1])),)
            else:
                forecast = self.forecast(event)
                system.play(event, states)
                yield forecast


def is_contest(event: Event) -> TypeGuard[Match]:
    """Whether it is worth predicting, which voided matches and those that move nobody are not."""
    return isinstance(event, Match) and bool(event.multiplier) and not event.reversed


def latest_contests(events: Iterable[Event], most_work: int) -> tuple[list[Match], int]:
    """As many of the last contests as can be replayed for that much work, and the work that they take."""
    window, work = [], 0
    for event in reversed(deque(events, most_work)):
        if is_contest(event):
            if work + (more := _work(event.sides)) > most_work:
                break
            window.append(event)
            work += more
    return window[::-1], work


def _work(sides: Sequence[Side]) -> int:
    """One for each player. In a free-for-all, each has a duel with every other side."""
    return len(players_of(sides)) * (1 if len(sides) == 2 else len(sides) + 2)


def worth_of(contests: Iterable[Match]) -> int:
    """In matches of two sides. A free-for-all says something about more players."""
    return sum(len(each.sides) - 1 for each in contests)


def score_of(system: System, contests: Iterable[Match]) -> Score | None:
    """`None` unless the system can rate them all."""
    forecasts = list(Trial(system, States(system.base)).run(contests))
    return Score.of(forecasts) if all(forecasts) else None


def duel_results(contest: Match) -> list[float]:
    return [duel_result(a, b) for a, b in combinations(contest.sides, 2)]


def advance(trial: Trial, events: Iterable[Event]) -> None:
    for event in filter(trial.can_take, events):
        apply(trial.system, event, trial.states)


def compare(trials: Sequence[Trial], events: Iterable[Event], seen: int | None = None) -> Comparison:
    """Advance the trials side by side, so that one reading serves them all. A search has `seen` that many events."""
    comparison, rest = Comparison([Scorecard() for _ in trials]), iter(events)
    for part, is_latest in (islice(rest, seen), False), (rest, True):
        while stretch := list(islice(part, EVENTS_IN_A_STRETCH)):
            by_trial = [list(trial.run(stretch)) for trial in trials]
            is_shared = list(map(all, zip(*by_trial, strict=True)))
            tosses = ([(DRAW, result) for _, result in each] for each in compress(by_trial[0], is_shared))
            comparison.coin_toss.include(Score.of(tosses))
            for card, forecasts in zip(comparison.cards, by_trial, strict=True):
                shared = Score.of(compress(forecasts, is_shared))
                card.skipped += forecasts.count(())
                card.own.include(shared if all(is_shared) else Score.of(filter(None, forecasts)))
                card.shared.include(shared)
                if is_latest:
                    card.latest.include(shared)
    return comparison
