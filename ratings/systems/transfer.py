"""Elo, the default system: a match moves points between its sides, and creates none."""

from collections.abc import Sequence
from dataclasses import dataclass
from math import ceil
from typing import NamedTuple

from ratings.events import WIN, Match, Score, Side, duel_result
from ratings.settings import setting
from ratings.state import BY_MATCH, Entry, States, build
from ratings.systems.base import (
    K_VALUES,
    PLACEMENT_VALUES,
    System,
    expected_score,
    round_half_up,
    round_to_total,
    split,
)

TEAM_MODE_POWERS = {"collaborative": 0, "shared_resource": 0.5, "individual": 1}
LIGHTEST, HEAVIEST = 0.75, 1.25
FLOOR = 1
NEWCOMERS_PACE = 2
"""A player's first matches count double."""


class Duels(NamedTuple):
    """How a side did against the others. With three sides or more, each figure is the mean over its duels."""

    mean: float
    opposing_mean: float
    expected: float
    result: float
    score_factor: float
    points: float


class Working(NamedTuple):
    change: int
    k: float
    duels: Duels
    stake: int
    weight: float
    share: int
    """The player's part of the stake or the pot, before doubling and the floor."""
    doubled: bool
    floored: bool


def score_factor(own: Score | None, other: Score | None) -> float:
    """From 1 to 2. It is the same whichever score wins."""
    if own is None or other is None or own == other:
        return 1
    return 1 + abs(own - other) / (abs(own) + abs(other))


@dataclass(frozen=True)
class Transfer(System):
    name = "transfer"
    position = 1
    candidate_values = {"k": K_VALUES, "placement_matches": PLACEMENT_VALUES}

    base: int = setting(1000, 100, 5000)
    k: int = setting(32, 8, 128)
    placement_matches: int = setting(5, 0, 20)
    uneven_sides: bool = setting(False)
    draws: bool = setting(True)
    max_sides: int = setting(2, 2, 50)
    team_mode: str = setting("collaborative", choices=tuple(TEAM_MODE_POWERS))

    @property
    def lowest_rating(self) -> int:
        return FLOOR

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

    def play(self, match: Match, states: States) -> list[Entry]:
        """Most matches are between two settled players, so one gains exactly what the other loses."""
        if len(sides := match.sides) == 2:
            a, b = sides
            ones, twos = a.players, b.players
            if len(ones) == 1 and len(twos) == 1:
                k, result = self.k * score_factor(a.score, b.score) * match.multiplier, duel_result(a, b)
                first, second = states[one := ones[0]], states[two := twos[0]]
                own, other, placed = first.rating, second.rating, self.placement_matches
                points = round_half_up(k * (result - expected_score(own, other)))
                if (
                    first.played >= placed <= second.played
                    and -own < points < other
                    and first.memory is None is second.memory
                ):
                    states[one] = first.after_match(points, result, day := match.day, None)
                    states[two] = second.after_match(-points, WIN - result, day, None)
                    return [
                        build(Entry, (one, first, points, k, BY_MATCH)),
                        build(Entry, (two, second, -points, k, BY_MATCH)),
                    ]
            entries: list[Entry] = []
            if self._play_evenly(match, states, entries) is not None:
                return entries
        return super().play(match, states)

    def play_duel(self, match: Match, states: States) -> float:
        expected = self._play_evenly(match, states)
        return super().play_duel(match, states) if expected is None else expected

    def _play_evenly(self, match: Match, states: States, entries: list[Entry] | None = None) -> float | None:
        """Play two even sides that share equally, and give the first one's expected score.

        It does nothing if someone has a penalty, or is low enough to reach the floor.
        """
        a, b = match.sides
        ones, twos = a.players, b.players
        if (size := len(ones)) != len(twos) or (size > 1 and self.team_mode != "collaborative"):
            return None
        k, result = self.k * score_factor(a.score, b.score) * match.multiplier, duel_result(a, b)
        safe, means = NEWCOMERS_PACE * ceil(k) + FLOOR, []
        for players in ones, twos:
            total = 0
            for player in players:
                state = states[player]
                if (rating := state.rating) <= safe or state.memory:
                    return None
                total += rating
            means.append(total / size)
        expected = expected_score(means[0], means[1])
        points, day, placed = round_half_up(k * (result - expected)), match.day, self.placement_matches
        for players, share, outcome in (ones, points, result), (twos, -points, WIN - result):
            for player in players:
                before, change, own_k = states[player], share, k
                if before.played < placed:
                    change, own_k = NEWCOMERS_PACE * share, NEWCOMERS_PACE * k
                if entries is not None:
                    entries.append(build(Entry, (player, before, change, own_k, BY_MATCH)))
                states[player] = before.after_match(change, outcome, day, None)
        return expected

    def work_out(self, match: Match, states: States) -> list[Working]:
        sides = match.sides
        means = [states.mean(side.players) for side in sides]
        duels = [self._duels(index, match, means) for index in range(len(sides))]
        stakes = round_to_total([each.points for each in duels], 0, range(len(sides)))
        if len(sizes := {len(side.players) for side in sides}) == 1:
            size = sizes.pop()
            stakes = [stake * size for stake in stakes]
        weights = [self._weights(side, duels[index], stakes[index], states) for index, side in enumerate(sides)]
        shares = self._settle(sides, stakes, weights, states)

        working = []
        for index, side in enumerate(sides):
            own, stake = duels[index], stakes[index]
            k = self.k * own.score_factor * match.multiplier
            for seat, player in enumerate(side.players):
                state, share = states[player], shares[index][seat]
                doubled = (state.played_since_reset if state.memory else state.played) < self.placement_matches
                pace = NEWCOMERS_PACE if doubled else 1
                change = pace * share
                if floored := stake < 0 and state.rating + change <= FLOOR:
                    change = FLOOR - state.rating
                steps = (change, pace * k, own, stake, weights[index][seat], share, doubled, floored)
                working.append(build(Working, steps))
        return working

    def _duels(self, index: int, match: Match, means: Sequence[float]) -> Duels:
        own, mean = match.sides[index], means[index]
        opposing_mean = expected = result = factor = points = 0.0
        for position, other in enumerate(match.sides):
            if position != index:
                opposing_mean += means[position]
                expected += (this_expected := expected_score(mean, means[position]))
                result += (this_result := duel_result(own, other))
                factor += (this_factor := score_factor(own.score, other.score))
                points += self.k * this_factor * match.multiplier * (this_result - this_expected)
        count = len(means) - 1
        return build(
            Duels, (mean, opposing_mean / count, expected / count, result / count, factor / count, points / count)
        )

    def _weights(self, side: Side, duels: Duels, stake: int, states: States) -> list[float]:
        power = TEAM_MODE_POWERS[self.team_mode]
        if not power:
            return [1] * len(side.players)
        if stake < 0 and self.team_mode == "individual":
            power = -power
        return [
            min(max(duels.opposing_mean / max(1, states[player].rating), LIGHTEST), HEAVIEST) ** power
            for player in side.players
        ]

    def _settle(
        self, sides: Sequence[Side], stakes: Sequence[int], weights: Sequence[Sequence[float]], states: States
    ) -> list[list[int]]:
        """The losing sides pay what they can, and only that is shared out."""
        shares = [[0] * len(side.players) for side in sides]
        pot = 0
        for index, side in enumerate(sides):
            if stakes[index] < 0:
                owed = zip(side.players, split(-stakes[index], weights[index], side.players), strict=True)
                shares[index] = [max(-amount, FLOOR - states[player].rating) for player, amount in owed]
                pot -= sum(shares[index])
        if pot:
            gaining = [index for index, stake in enumerate(stakes) if stake > 0]
            for index, prize in zip(gaining, split(pot, [stakes[each] for each in gaining], gaining), strict=True):
                shares[index] = split(prize, weights[index], sides[index].players)
        return shares
