"""How well a system predicts a history. Each match is predicted before the one fold rates it."""

from collections import deque
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field
from itertools import combinations
from math import inf, log
from typing import NamedTuple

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

    def add(self, forecast: Forecast) -> None:
        self.matches += 1
        weight = 1 / len(forecast)
        for expected, result in forecast:
            # Seen from the favourite's side, because many histories always name the winner first.
            if expected < DRAW:
                expected, result = 1 - expected, 1 - result
            expected = min(expected, 1 - LEAST_CHANCE)
            self.total_log_loss -= weight * (result * log(expected) + (1 - result) * log(1 - expected))
            self.total_brier += weight * (expected - result) ** 2
            totals = self.totals_by_bin[int((expected - DRAW) * 2 * BINS)]
            totals[0] += weight
            totals[1] += weight * expected
            totals[2] += weight * (result if expected > DRAW else DRAW)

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

    def can_take(self, event: Event) -> bool:
        """In a system without reversals, a voided match is as if never played."""
        if not isinstance(event, Match | Reversal):
            return True
        if (isinstance(event, Reversal) or event.reversed) and not self.system.voids_by_reversal:
            return False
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

    def play(self, contest: Match) -> Sequence[float]:
        """Rate it, and give the expected scores of its forecast."""
        if len(contest.sides) == 2:
            return (self.system.play_duel(contest, self.states)[0],)
        expected = [each for each, _result in self.forecast(contest)]
        self.system.play(contest, self.states)
        return expected


def is_contest(event: Event) -> bool:
    """Whether it is worth predicting, which voided matches and those that move nobody are not."""
    return isinstance(event, Match) and bool(event.multiplier) and not event.reversed


def latest_contests(events: Iterable[Event], most_work: int) -> tuple[list[Match], int]:
    """As many of the last contests as can be replayed for that much work, and the work that they take."""
    window, work = [], 0
    for event in reversed(deque(events, most_work)):
        if isinstance(event, Match) and is_contest(event):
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
    trial, score = Trial(system, States(system.base)), Score()
    for contest in contests:
        if not trial.can_take(contest):
            return None
        score.add(list(zip(trial.play(contest), duel_results(contest), strict=True)))
    return score


def duel_results(contest: Match) -> list[float]:
    return [duel_result(a, b) for a, b in combinations(contest.sides, 2)]


def advance(trials: Sequence[Trial], events: Iterable[Event]) -> None:
    for event in events:
        for trial in trials:
            if trial.can_take(event):
                apply(trial.system, event, trial.states)


def compare(trials: Sequence[Trial], events: Iterable[Event], seen: float = inf) -> Comparison:
    """Advance the trials side by side, so that one reading serves them all. A search has `seen` that many events."""
    comparison = Comparison([Scorecard() for _ in trials])
    for position, event in enumerate(events):
        if not (isinstance(event, Match) and is_contest(event)):
            advance(trials, [event])
            continue
        forecasts = [trial.forecast(event) if trial.can_take(event) else () for trial in trials]
        if shared := all(forecasts):
            comparison.coin_toss.add([(DRAW, result) for _, result in forecasts[0]])
        for trial, card, forecast in zip(trials, comparison.cards, forecasts, strict=True):
            if not forecast:
                card.skipped += 1
                continue
            card.own.add(forecast)
            if shared:
                card.shared.add(forecast)
                if position >= seen:
                    card.latest.add(forecast)
            apply(trial.system, event, trial.states)
    return comparison
