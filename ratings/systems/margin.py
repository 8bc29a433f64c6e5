"""For teams, where the winning margin matters."""

from collections.abc import Sequence
from dataclasses import dataclass
from math import log
from typing import NamedTuple

from ratings.errors import Refused
from ratings.events import Match, Score, Side, exact
from ratings.settings import setting
from ratings.state import States, build
from ratings.systems.base import K_VALUES, System, expected_score, round_half_up
from ratings.translation import gettext as _


class Payout(NamedTuple):
    move: int
    unclamped: int
    margin: Score
    margin_factor: float
    winner_mean: float
    loser_mean: float
    winner_expected: float


class Working(NamedTuple):
    change: int
    k: float
    payout: Payout
    won: bool
    floored: bool


@dataclass(frozen=True)
class Margin(System):
    name = "margin"
    position = 2
    candidate_values = {"k": (*K_VALUES, 180), "min_move": (0, 2, 5, 10, 25, 50), "max_move": (25, 50, 100, 150, 300)}
    default_entrants = "teams"
    voids_by_reversal = True
    carries_everyone = True
    needs_scores = True

    base: int = setting(1500, 100, 5000)
    k: int = setting(90, 1, 500)
    min_move: int = setting(25, 0, 1000)
    max_move: int = setting(150, 1, 1000)
    floor: int = setting(500, 0, 5000)
    lowest_wins: bool = setting(False)

    @property
    def lowest_rating(self) -> int:
        return self.floor

    def check_settings(self) -> None:
        self._require_order("min_move", "max_move")
        self._require_order("floor", "base")

    def check(self, sides: Sequence[Side], multiplier: float = 1) -> None:
        super().check(sides)
        if not multiplier and all(side.score is None for side in sides):
            return
        winner, loser = sorted(sides, key=lambda side: side.place)
        if winner.score is None or loser.score is None:
            raise Refused(_("These rules need a score for both sides."))
        # Penalties or a retirement can give the match to a side that is not ahead.
        if winner.details and (winner.details.sets or winner.details.penalties is not None):
            return
        if self.lowest_wins and winner.score >= loser.score:
            raise Refused(_("These rules need the winner's score to be the lower one."))
        if not self.lowest_wins and winner.score <= loser.score:
            raise Refused(_("These rules need the winner's score to be the higher one."))

    def payout(self, winner_mean: float, loser_mean: float, margin: Score, multiplier: float = 1) -> Payout:
        expected = expected_score(winner_mean, loser_mean)
        factor = log(margin + 1)
        unclamped = round_half_up(self.k * multiplier * factor * (1 - expected))
        move = min(max(unclamped, self.min_move), self.max_move)
        return build(Payout, (move, unclamped, margin, factor, winner_mean, loser_mean, expected))

    def work_out(self, match: Match, states: States) -> list[Working]:
        a, b = match.sides
        winner, loser = (a, b) if a.place < b.place else (b, a)
        margin = (winner.score or 0) - (loser.score or 0)
        if self.lowest_wins:
            margin = -margin
        if margin < 0 or type(margin) is float:
            margin = max(0, exact(margin))
        payout = self.payout(states.mean(winner.players), states.mean(loser.players), margin, match.multiplier)
        k = self.k * match.multiplier
        working = []
        for side in match.sides:
            for player in side.players:
                if side is winner:
                    working.append(build(Working, (payout.move, k, payout, True, False)))
                else:
                    paid = min(payout.move, max(0, states[player].rating - self.floor))
                    working.append(build(Working, (-paid, k, payout, False, paid < payout.move)))
        return working
