"""From ratings to the chances of one match, and to a random result for it."""

from collections.abc import Collection, Iterable, Mapping
from dataclasses import dataclass
from functools import cached_property
from math import comb, log, pi, sqrt
from random import Random
from statistics import NormalDist
from typing import NamedTuple

from ratings.events import DRAW, LOSS, WIN
from ratings.state import States
from ratings.systems.base import Chances, System

Lineup = tuple[int, ...]

LEAST_CHANCE = 0.0001
# For systems that do not say how sure their ratings are. It is about what Skill says of a regular player.
USUAL_DEVIATION = 60
# Results are drawn from a normal curve. On that scale, this is what one point of rating is worth.
PER_POINT = log(10) / 400 * sqrt(pi / 8)
# A share of draws is taken as if this many more results had gone as they usually do in the sport.
IMAGINED_RESULTS = 10
USUAL_DRAWS = 0.2

quantile = NormalDist().inv_cdf


def short_of_certain(chance: float) -> float:
    return min(max(chance, LEAST_CHANCE), 1 - LEAST_CHANCE)


def share_of_draws(drawn: int, played: int, *, are_usual: bool) -> float:
    return (drawn + are_usual * USUAL_DRAWS * IMAGINED_RESULTS) / (played + IMAGINED_RESULTS)


def chance_of_series(chance_of_game: float, best_of: int) -> float:
    """Winning a series is the same as winning most of its games, were they all played."""
    wins = range(best_of // 2 + 1, best_of + 1)
    return sum(comb(best_of, won) * chance_of_game**won * (1 - chance_of_game) ** (best_of - won) for won in wins)


def _chance_of_game(chance: float, best_of: int) -> float:
    """The inverse of `chance_of_series`."""
    low, high = 0.0, 1.0
    while best_of > 1 and high - low > 1e-6:
        middle = (low + high) / 2
        low, high = (middle, high) if chance_of_series(middle, best_of) < chance else (low, middle)
    return (low + high) / 2 if best_of > 1 else chance


class Pairing(NamedTuple):
    first: Lineup
    second: Lineup
    home: int = 1
    """As `System.chances` takes it."""
    best_of: int = 1
    """1 is an ordinary match, of whatever length those usually are."""


@dataclass(frozen=True)
class Predictor:
    system: System
    states: States
    day: int
    draws: float = 0
    """The share of matches between equals that are drawn."""
    usual_best_of: int = 1
    """How long the matches are that the ratings come from."""

    def chances(self, pairing: Pairing) -> Chances:
        """The system gives the expected score. Draws take equally from both sides, so they leave it as it is."""
        first, second = ([self.states[player] for player in side] for side in (pairing.first, pairing.second))
        expected = self.system.chances(first, second, day=self.day, home=pairing.home).expected
        if pairing.best_of not in (1, self.usual_best_of):
            expected = chance_of_series(_chance_of_game(expected, self.usual_best_of), pairing.best_of)
        expected = short_of_certain(expected)
        # A mismatch is drawn less often, and the outsider must keep some chance of winning.
        draw = min(2 * self.draws * sqrt(expected * (1 - expected)), 1.8 * min(expected, 1 - expected))
        return Chances(expected - draw / 2, draw, 1 - expected - draw / 2)

    def doubt(self, player: int) -> float:
        """How far off the player's rating may be, on the normal curve's scale."""
        deviation = self.system.deviation(self.states[player], self.day)
        return PER_POINT * (USUAL_DEVIATION if deviation is None else deviation)


@dataclass
class Dice:
    """Plays matches at random.

    A rating may be wrong, and is then wrong in all of that player's matches. So each run starts by drawing everyone's
    error, without which favourites would seem too safe. Taken alone, each match keeps the predictor's chances.
    """

    predictor: Predictor
    players: Collection[int]
    random: Random

    def __post_init__(self) -> None:
        self._errors: Mapping[int, float] = {}
        self._thresholds: dict[Pairing, tuple[float, float]] = {}

    def start_run(self) -> None:
        self._errors = {player: self.random.gauss(0, doubt) for player, doubt in self._doubts.items()}

    def play(self, pairings: Iterable[Pairing]) -> list[float]:
        """The first side's result in each."""
        known, errors, gauss, verdicts = self._thresholds, self._errors, self.random.gauss, []
        for pairing in pairings:
            first, second, _home, _best_of = pairing
            to_win, to_draw = known.get(pairing) or known.setdefault(pairing, self._thresholds_of(pairing))
            luck = gauss()
            for player in first:
                luck -= errors[player] / len(first)
            for player in second:
                luck += errors[player] / len(second)
            verdicts.append(WIN if luck < to_win else DRAW if luck < to_draw else LOSS)
        return verdicts

    @cached_property
    def _doubts(self) -> dict[int, float]:
        return {player: self.predictor.doubt(player) for player in self.players}

    def _thresholds_of(self, pairing: Pairing) -> tuple[float, float]:
        win, draw, _loss = self.predictor.chances(pairing)
        sides = pairing.first, pairing.second
        spread = sqrt(1 + sum((self._doubts[player] / len(side)) ** 2 for side in sides for player in side))
        return quantile(win) * spread, quantile(win + draw) * spread
