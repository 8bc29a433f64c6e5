"""The system that predicts best. It knows how sure each rating is, and learns from scores as well as results.

Its arithmetic is in `skill_filter`.
"""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property
from itertools import combinations
from math import sqrt
from typing import NamedTuple

from ratings.events import DRAW, WIN, Match, duel_result, players_of, results
from ratings.state import Entry, State, States, build
from ratings.systems.base import Chances, Doubt, Placement, System, home_of
from ratings.systems.skill_filter import (
    FLOOR,
    LOGIT,
    PRACTICE_MATCHES,
    Filter,
    Knowledge,
    SkillSettings,
    damping_for,
    together,
)


class Working(NamedTuple):
    """`carried` and the four fields that start with `for_` add up, once rounded, to `change` plus `held`."""

    change: int
    k: float
    mean: float
    """Their side's strength, which counts what is carried and what has faded."""
    opposing_mean: float
    home: float
    """The points that playing at home added to their side, or took from it."""
    expected: float
    result: float
    deviation: int
    deviation_after: int
    carried: int
    """What was held over from their last match."""
    for_time: float
    """Form that has faded since then."""
    for_result: float
    for_score: float
    for_practice: float
    held: int
    """What is held over for their next match, so that a winner loses nothing and a loser gains nothing."""
    knowledge: Knowledge


@dataclass(frozen=True)
class Skill(SkillSettings, System):
    name = "skill"
    position = 5
    doubts = {
        "newcomer_deviation": Doubt(factor=1.3),
        "yearly_drift": Doubt(factor=1.4),
        "form_deviation": Doubt(factor=1.35),
        "form_days": Doubt(factor=1.5),
        "practice_gain": Doubt(amount=20),
        "score_weight": Doubt(amount=7.5),
        "margin_lead": Doubt(factor=1.13),
        "home_advantage": Doubt(amount=20),
    }

    @property
    def lowest_rating(self) -> int:
        return FLOOR

    @property
    def matches_to_place(self) -> int:
        return self.placement_matches

    @property
    def matches_to_be_carried(self) -> int:
        return 1

    @property
    def allows_draws(self) -> bool:
        return self.draws

    @property
    def allows_uneven_sides(self) -> bool:
        return self.uneven_sides

    @property
    def most_sides(self) -> int:
        return self.max_sides

    @cached_property
    def filter(self) -> Filter:
        return Filter(self)

    def placement(self, state: State) -> Placement | None:
        """A rank comes as soon as the rating is sure enough, and after `placement_matches` at the latest."""
        waiting = super().placement(state)
        is_sure = waiting and waiting.played and self.deviation(state, 0) <= self.sure_deviation
        return None if is_sure else waiting

    def deviation(self, state: State, day: int) -> int:
        return round(sqrt(self.filter.outlook(state, day)[1]))

    def chance(self, own: Sequence[State], other: Sequence[State]) -> float:
        return self.chances(own, other, day=0).expected

    def chances(self, own: Sequence[State], other: Sequence[State], *, day: int, home: int = 0) -> Chances:
        """A draw is as likely as these players' records suggest, and likeliest between equals."""
        a, b = (together([self.filter.outlook(state, day) for state in side]) for side in (own, other))
        expected = self.filter.duel(a, b, self.filter.has_home and home)[0]
        drawn, played = 0, len(own) + len(other)
        for state in (*own, *other):
            drawn, played = drawn + state.drawn, played + state.played
        # Over a usual mix of even and uneven matches, 4.6 × E × (1 − E) averages 1.
        draw = min(drawn / played * 4.6, 1.9 / max(expected, 1 - expected)) * expected * (1 - expected) * self.draws
        return build(Chances, (expected - draw / 2, draw, 1 - expected - draw / 2))

    def play(self, match: Match, states: States) -> list[Entry]:
        if not match.multiplier:
            return super().play(match, states)
        if len(match.sides) == 2:
            return self.filter.play_duel(match, states)[1]
        return [entry for entry, _working in self._play_each_side(match, states)]

    def play_duel(self, match: Match, states: States) -> float:
        return self.filter.play_duel(match, states)[0]

    def work_out(self, match: Match, states: States) -> list[Working]:
        """It plays the match on a copy, without any freeze: what that discards is not part of the working."""
        copies = States(self.base)
        for player in players_of(match.sides):
            copies[player] = states[player]._replace(memory=states[player].remembered._replace(frozen_until=0))
        return [working for _entry, working in self._play_each_side(match, copies)]

    def _play_each_side(self, match: Match, states: States) -> Iterator[tuple[Entry, Working]]:
        """A side learns from the mean of its duels with all the others."""
        kalman, sides, day = self.filter, match.sides, match.day
        home, rivals = kalman.has_home and home_of(sides), len(sides) - 1
        outlooks = [[kalman.outlook(states[player], day) for player in side.players] for side in sides]
        wholes = [together(each) for each in outlooks]
        duels: list[list[tuple[float, ...]]] = [[] for _side in sides]
        for one, two in combinations(range(len(sides)), 2):
            a, b, result = wholes[one], wholes[two], duel_result(sides[one], sides[two])
            margin = kalman.margin(sides[one], sides[two], result)
            expected, edge, by_result, by_score, *shared = kalman.duel(a, b, home, result, margin, rivals)
            duels[one].append((b[0], b[1], result, expected, edge, by_result, by_score, *shared))
            duels[two].append((a[0], a[1], WIN - result, 1 - expected, -edge, -by_result, -by_score, *shared))

        # One performance decides all of a side's duels, so together they are worth less than two separate ones.
        worth, places = 2 * rivals / len(sides), [side.place for side in sides]
        for index, (side, record) in enumerate(zip(sides, results(sides), strict=True)):
            means = [sum(each) / rivals for each in zip(*duels[index], strict=True)]
            opposing, opposing_variance, result, expected, edge, by_result, by_score, information, unit, scores = means
            damping = damping_for(information * worth, wholes[index][1] + opposing_variance / rivals) * worth
            size, surprise = len(side.players), (by_result + by_score) * match.multiplier
            verdict = DRAW + ((side.place == min(places)) - (side.place == max(places))) / 2
            gain, pull = damping * match.multiplier / size, surprise * damping / size
            learnt = damping * information / LOGIT / size**2
            at_home = (-surprise if index else surprise) if home else None
            for player, own in zip(side.players, outlooks[index], strict=True):
                state = states[player]
                entry = kalman.move(
                    states, player, own, day, verdict, record, gain, pull, learnt, at_home, round(unit), round(scores)
                )
                before, after = state.recall(Knowledge), states[player].recall(Knowledge)
                assert after
                carried = before.held if before else 0
                steps = (
                    entry.change, entry.k, wholes[index][0], opposing, edge, expected, result,
                    round(sqrt(own[1])), round(sqrt(after.variance + self.form_deviation**2)),
                    carried, own[0] - state.rating - carried, entry.k * by_result, entry.k * by_score,
                    self.practice_gain / (state.played_since_reset + PRACTICE_MATCHES), after.held, after,
                )  # fmt: skip
                yield entry, build(Working, steps)
