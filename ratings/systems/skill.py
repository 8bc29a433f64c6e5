"""The system that predicts best. It knows how sure each rating is, and learns from scores as well as results.

Its arithmetic is in `skill_filter`.
"""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from itertools import combinations
from math import sqrt
from typing import NamedTuple

from ratings.events import DRAW, WIN, Match, duel_result, results
from ratings.state import BY_MATCH, NO_MEMORY, Entry, Memory, State, States, build
from ratings.systems.base import Chances, Doubt, Placement, System, home_of
from ratings.systems.skill_filter import (
    FLOOR,
    LOGIT,
    PRACTICE_MATCHES,
    Filter,
    Knowledge,
    SkillSettings,
    damping_for,
    expected_score,
    together,
)

_NOTHING_ELSE = NO_MEMORY[2:]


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
        expected = expected_score(a[0] - b[0] + self.filter.advantage(a, b, home), a[1] + b[1])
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
            return self.play_duel(match, states)[1]
        moves = iter(self.work_out(match, states))
        return [
            _record(player, states[player], move.change, move.k, move.knowledge, result, states)
            for side, result in zip(match.sides, results(match.sides), strict=True)
            for player, move in zip(side.players, moves, strict=False)
        ]

    def play_duel(self, match: Match, states: States) -> tuple[float, list[Entry]]:
        """Most matches have two sides, and need none of the averaging or the working of `work_out`."""
        _id, day, sides, multiplier, _statistics, _reversed = match
        first, second = sides
        ones, twos, result = first.players, second.players, duel_result(first, second)
        kalman = self.filter
        home = kalman.has_home and home_of(sides)
        if singles := len(ones) == 1 == len(twos):
            a, b = kalman.outlook(before := states[ones[0]], day), kalman.outlook(other := states[twos[0]], day)
        else:
            outlooks = {player: kalman.outlook(states[player], day) for player in ones + twos}
            a, b = together([outlooks[each] for each in ones]), together([outlooks[each] for each in twos])
        expected, by_result, by_score, information, unit, scores = kalman.duel(first, second, result, a, b, home)
        surprise, damping = (by_result + by_score) * multiplier, damping_for(information, a[1] + b[1])
        gain, learnt, at_home = damping * multiplier, damping * information / LOGIT, surprise if home else None
        pull = surprise * damping
        if singles:
            change, known = kalman.move(before, a, pull, learnt, at_home, unit, scores, day, result)
            entry = _record(ones[0], before, change, gain * a[1], known, result, states)
            change, known = kalman.move(other, b, -pull, learnt, at_home, unit, scores, day, WIN - result)
            return expected, [entry, _record(twos[0], other, change, gain * b[1], known, WIN - result, states)]
        entries = []
        for players, signed, outcome in (ones, pull, result), (twos, -pull, WIN - result):
            size = len(players)
            for player in players:
                before, own = states[player], outlooks[player]
                change, known = kalman.move(
                    before, own, signed / size, learnt / size**2, at_home, unit, scores, day, outcome
                )
                entries.append(_record(player, before, change, gain * own[1] / size, known, outcome, states))
        return expected, entries

    def work_out(self, match: Match, states: States) -> list[Working]:
        sides, day, home = match.sides, match.day, self.filter.has_home and home_of(match.sides)
        outlooks = [[self.filter.outlook(states[player], day) for player in side.players] for side in sides]
        wholes, rivals = [together(each) for each in outlooks], len(sides) - 1
        duels: list[list[tuple[float, ...]]] = [[] for _side in sides]
        for one, two in combinations(range(len(sides)), 2):
            a, b, result = wholes[one], wholes[two], duel_result(sides[one], sides[two])
            expected, by_result, by_score, *shared = self.filter.duel(
                sides[one], sides[two], result, a, b, home, rivals
            )
            duels[one].append((b[0], b[1], result, expected, by_result, by_score, *shared))
            duels[two].append((a[0], a[1], WIN - result, 1 - expected, -by_result, -by_score, *shared))

        # One performance decides all of a side's duels, so together they are worth less than two separate ones.
        worth, working = 2 * rivals / len(sides), []
        places = [side.place for side in sides]
        for index, side in enumerate(sides):
            means = [sum(each) / rivals for each in zip(*duels[index], strict=True)]
            opposing, opposing_variance, result, expected, by_result, by_score, information, unit, scores = means
            damping = damping_for(information * worth, wholes[index][1] + opposing_variance / rivals) * worth
            sign, size, surprise = -1 if index else 1, len(side.players), (by_result + by_score) * match.multiplier
            pull, learnt = surprise * damping / size, damping * information / LOGIT / size**2
            advantage = self.filter.advantage(wholes[0], wholes[1], sign * home)
            verdict = DRAW + ((side.place == min(places)) - (side.place == max(places))) / 2
            at_home = sign * surprise if home else None
            for player, own in zip(side.players, outlooks[index], strict=True):
                state = states[player]
                change, known = self.filter.move(
                    state, own, pull, learnt, at_home, round(unit), round(scores), day, verdict
                )
                after, carried = build(Knowledge, known), before.held if (before := state.recall(Knowledge)) else 0
                k = damping * match.multiplier * own[1] / size
                steps = (
                    change, k, wholes[index][0], opposing, advantage, expected, result,
                    round(sqrt(own[1])), round(sqrt(after.variance + self.form_deviation**2)),
                    carried, own[0] - state.rating - carried, k * by_result, k * by_score,
                    self.practice_gain / (state.played_since_reset + PRACTICE_MATCHES), after.held, after,
                )  # fmt: skip
                working.append(build(Working, steps))
        return working


def _record(
    player: int, before: State, change: int, k: float, known: tuple[int, ...], result: float, states: States
) -> Entry:
    day, memory = known[0], before.memory
    if memory is None or memory[2:] == _NOTHING_ELSE:
        memory = build(Memory, ((), known) + _NOTHING_ELSE)  # noqa: RUF005
    else:
        if before.is_frozen(day):
            # Gains are discarded, so they must not be held over either.
            change, known = min(change, 0), (day, min(known[1], 0), *known[2:])
        memory = memory._replace(own=known).on(day)
    states[player] = before.after_match(change, result, day, memory)
    return build(Entry, (player, before, change, k, BY_MATCH))
