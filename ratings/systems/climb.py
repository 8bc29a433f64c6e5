"""For short tournaments, where playing should pay and latecomers can catch up."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import NamedTuple

from ratings.events import Match
from ratings.settings import setting
from ratings.state import State, States, build, mean_rating
from ratings.systems.base import K_VALUES, System, expected_score, round_half_up


class Working(NamedTuple):
    change: int
    k: float
    mean: float
    opposing_mean: float
    expected: float
    won: bool
    earned: float
    """The signed move by expectation alone."""
    move: float
    """The same, raised to the minimum gain or loss."""
    bonus: int
    floored: bool


@dataclass(frozen=True)
class Climb(System):
    name = "climb"
    position = 3
    candidate_values = {
        "k": K_VALUES,
        "min_gain": (0, 1, 3, 5, 10),
        "min_loss": (0, 1, 3, 5, 10),
        "inflation": (0, 1, 3, 6),
    }
    can_carry_over = False

    base: int = setting(1000, 0, 5000)
    k: int = setting(32, 1, 500)
    skill_deviation: int = setting(400, 10, 5000)
    min_gain: int = setting(5, 0, 500)
    min_loss: int = setting(1, 0, 500)
    inflation: int = setting(3, 0, 500)
    inflation_ceiling: int = setting(1200, 0, 100_000)

    @property
    def lowest_rating(self) -> int:
        return 0

    def chance(self, own: Sequence[State], other: Sequence[State]) -> float:
        return expected_score(mean_rating(own), mean_rating(other), self.skill_deviation)

    def work_out(self, match: Match, states: States) -> list[Working]:
        a, b = match.sides
        mean_a, mean_b = states.mean(a.players), states.mean(b.players)
        k = self.k * match.multiplier
        working = []
        for side, mean, opposing_mean, won in (
            (a, mean_a, mean_b, a.place < b.place),
            (b, mean_b, mean_a, b.place < a.place),
        ):
            expected = expected_score(mean, opposing_mean, self.skill_deviation)
            earned = k * (won - expected)
            move = max(earned, self.min_gain) if won else min(earned, -self.min_loss)
            for player in side.players:
                rating = states[player].rating
                bonus = self.inflation if rating <= self.inflation_ceiling else 0
                change = round_half_up(move + bonus)
                if floored := change < -rating:
                    change = -rating
                working.append(
                    build(Working, (change, k, mean, opposing_mean, expected, won, earned, move, bonus, floored))
                )
        return working
