"""The system that predicts best: it knows how sure each rating is, and learns from scores."""

from collections.abc import Sequence
from dataclasses import dataclass
from math import exp, log, pi, sqrt, tanh
from typing import NamedTuple

from ratings.events import WIN, Match, Side, duel_result, results
from ratings.settings import setting
from ratings.state import Entry, State, States, mean_rating
from ratings.systems.base import Chances, System, home_of, round_half_up

POINTS = 400 / log(10)
"""How many points make one logit."""


class Knowledge(NamedTuple):
    variance: int


class Working(NamedTuple):
    """`for_result`, `for_score` and `for_practice` add up to `change`, before it is rounded or `held`."""

    change: int
    k: float
    mean: float
    opposing_mean: float
    home: float
    """The points that playing at home added to their side, or took from it."""
    expected: float
    result: float
    deviation: int
    deviation_after: int
    for_result: float
    for_score: float
    for_practice: float
    held: bool
    """Whether the change was made 0, because a winner never loses points and a loser never gains any."""
    knowledge: Knowledge


@dataclass(frozen=True)
class Skill(System):
    name = "skill"
    position = 5
    candidate_values = {
        "newcomer_deviation": (100, 150, 200, 300),
        "yearly_drift": (20, 40, 60, 90, 130),
        "match_drift": (0, 5, 10, 20),
    }

    base: int = setting(1000, 100, 5000)
    placement_matches: int = setting(5, 0, 20)
    uneven_sides: bool = setting(True)
    draws: bool = setting(True)
    max_sides: int = setting(50, 2, 50)
    newcomer_deviation: int = setting(200, 10, 1000, advanced=True)
    yearly_drift: int = setting(60, 0, 1000, advanced=True)
    match_drift: int = setting(5, 0, 100, advanced=True)
    home_advantage: int = setting(60, 0, 500, advanced=True)
    lowest_wins: bool = setting(False)
    first_side: str = setting("", choices=("", "home", "white"))
    match_tiebreak: bool = setting(False)

    @property
    def lowest_rating(self) -> int:
        return 0

    @property
    def matches_to_place(self) -> int:
        return self.placement_matches

    @property
    def allows_draws(self) -> bool:
        return self.draws

    @property
    def allows_uneven_sides(self) -> bool:
        return self.uneven_sides

    @property
    def most_sides(self) -> int:
        return self.max_sides

    def deviation(self, state: State, day: int) -> int:
        return round(sqrt(self._variance(state, day)))

    def chance(self, own: Sequence[State], other: Sequence[State]) -> float:
        return self.chances(own, other, day=0).expected

    def chances(self, own: Sequence[State], other: Sequence[State], *, day: int, home: int = 0) -> Chances:
        lead, spread = self._lead(own, other, day, home)
        win = 1 / (1 + exp(-max(-30, lead / sqrt(1 + pi * spread / 8))))
        return Chances(win, 0, 1 - win)

    def _variance(self, state: State, day: int) -> float:
        most, known = self.newcomer_deviation**2, state.recall(Knowledge)
        return min(most, known.variance + self.yearly_drift**2 * max(0, day - state.last_day) / 365) if known else most

    def _lead(self, own: Sequence[State], other: Sequence[State], day: int, home: int) -> tuple[float, float]:
        lead = mean_rating(own) - mean_rating(other) + home * self.home_advantage * bool(self.first_side)
        spread = sum(self._variance(state, day) / len(side) ** 2 for side in (own, other) for state in side)
        return lead / POINTS, spread / POINTS**2

    def work_out(self, match: Match, states: States) -> list[Working]:
        sides, day, working = match.sides, match.day, []
        rated = [[states[player] for player in side.players] for side in sides]
        count = len(sides) - 1
        for index, (side, record) in enumerate(zip(sides, results(sides), strict=True)):
            home = home_of(sides) * (1 - 2 * index)
            opposing = expected = result = by_result = by_score = learnt = 0.0
            for position, other in enumerate(sides):
                if position != index:
                    lead, spread = self._lead(rated[index], rated[position], day, home)
                    chance = self.chances(rated[index], rated[position], day=day, home=home).expected
                    margin = self._margin(side, other, lead)
                    weight = 0 if margin is None else 0.7
                    information = (1 - weight) * chance * (1 - chance) + weight / 1.7**2
                    gain = match.multiplier / (1 + information * spread) / count / POINTS
                    opposing += mean_rating(rated[position]) / count
                    expected += chance / count
                    result += duel_result(side, other) / count
                    by_result += gain * (1 - weight) * (duel_result(side, other) - chance)
                    by_score += gain * weight * (margin or 0)
                    learnt += information / (1 + information * spread) / count / POINTS**2
            size = len(side.players)
            for state in rated[index]:
                variance = self._variance(state, day)
                steps = by_result * variance / size, by_score * variance / size, 40 / (state.played_since_reset + 10)
                change = round_half_up(sum(steps))
                held = change < 0 if record == WIN else change > 0 and result == 0
                after = round(variance * (1 - variance * learnt / size**2)) + self.match_drift**2
                working.append(
                    Working(
                        0 if held else change, variance / size / POINTS, mean_rating(rated[index]), opposing,
                        home * self.home_advantage * bool(self.first_side), expected, result,
                        round(sqrt(variance)), round(sqrt(after)), *steps, held, Knowledge(after),
                    )
                )  # fmt: skip
        return working

    def _margin(self, own: Side, other: Side, lead: float) -> float | None:
        if own.score is None or other.score is None or not (root := sqrt(abs(own.score) + abs(other.score))):
            return None
        gap = other.score - own.score if self.lowest_wins else own.score - other.score
        return min(max(gap / root - root * tanh(lead / 1.7 / root), -3), 3) / 1.7

    def play(self, match: Match, states: States) -> list[Entry]:
        moves = self.work_out(match, states) if match.multiplier else []
        entries = super().play(match, states)
        for entry, move in zip(entries, moves, strict=False):
            states[entry.player] = states[entry.player].remembering(move.knowledge)
        return entries
