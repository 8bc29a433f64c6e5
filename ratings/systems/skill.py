"""The system that predicts best. It knows how sure each rating is, and learns from scores as well as results.

It is a Kalman filter for each player, and docs/ratings.md gives its formulas. Everything is in rating points.
"""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from itertools import combinations
from math import exp, floor, log, pi, sqrt, tanh
from typing import NamedTuple

from ratings.events import DRAW, WIN, Match, Side, duel_result, games_won, results
from ratings.state import BY_MATCH, NO_MEMORY, Entry, Memory, State, States, build
from ratings.systems.base import Chances, Doubt, Placement, System, home_of
from ratings.systems.skill_settings import SkillSettings

LOGIT = 400 / log(10)
"""The lead at which the odds are e to one."""
FLOOR = 1

# Strength changes mostly in breaks, so the first days after a match count for less than later ones.
BUSY_DAYS, BUSY_DAY_WEIGHT = 45, 0.2
PRACTICE_MATCHES = 10
"""After this many matches, practice is worth half as much as at first."""
LARGEST_SURPRISE = 3
"""In usual errors. A freak score counts as no more than this."""
SCORES_REMEMBERED = 100
HOME_RATE, HOME_KEPT = 1.6, 0.997
"""How fast a player's own home advantage is learnt, and how much of it survives each match."""
# A long run of level scores would otherwise shrink the unit until it was no longer a number.
SMALLEST_UNIT = -20
FINE = 10_000
"""Fractions are stored as whole numbers of this many to the point."""

_UNSURE = pi / 8
_NOTHING_ELSE = NO_MEMORY[2:]


class Knowledge(NamedTuple):
    """This system's own memory."""

    day: int
    """Of the last match that it learnt from."""
    held: int
    """Points that the player is owed, or owes, because a winner never loses any and a loser never gains any."""
    form: int
    """The part of the rating that fades, in `FINE`s."""
    variance: int
    """Of the rest."""
    home: int
    """What they add to the usual home advantage, in `FINE`s."""
    unit: int
    """The logarithm of a margin's usual error, in `FINE`s. Opponents pool it, so all soon agree."""
    scores: int
    """How many scores that rests on."""


Outlook = tuple[float, float, float, float, int, float]
"""A player or a side on one day: strength, variance (form's included), home, unit, scores and form."""
Lesson = tuple[float, float, float, float, int, int]
"""For the first side of a duel: expected score, surprise of result and of score, information, unit and scores."""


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
    def _has_home(self) -> bool:
        return bool(self.first_side and self.home_advantage)

    def placement(self, state: State) -> Placement | None:
        """A rank comes as soon as the rating is sure enough, and after `placement_matches` at the latest."""
        waiting = super().placement(state)
        is_sure = waiting and waiting.played and self.deviation(state, 0) <= self.sure_deviation
        return None if is_sure else waiting

    def deviation(self, state: State, day: int) -> int:
        return round(sqrt(self._outlook(state, day)[1]))

    def chance(self, own: Sequence[State], other: Sequence[State]) -> float:
        return self.chances(own, other, day=0).expected

    def chances(self, own: Sequence[State], other: Sequence[State], *, day: int, home: int = 0) -> Chances:
        """A draw is as likely as these players' records suggest, and likeliest between equals."""
        a, b = (_together([self._outlook(state, day) for state in side]) for side in (own, other))
        expected = _expected(a[0] - b[0] + self._advantage(a, b, home), a[1] + b[1])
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
        home, outlook, move = self._has_home and home_of(sides), self._outlook, self._move
        if singles := len(ones) == 1 == len(twos):
            a, b = outlook(before := states[ones[0]], day), outlook(other := states[twos[0]], day)
        else:
            outlooks = {player: outlook(states[player], day) for player in ones + twos}
            a, b = _together([outlooks[each] for each in ones]), _together([outlooks[each] for each in twos])
        expected, by_result, by_score, information, unit, scores = self._duel(first, second, result, a, b, home)
        surprise, damping = (by_result + by_score) * multiplier, _damping(information, a[1] + b[1])
        gain, learnt, at_home = damping * multiplier, damping * information / LOGIT, surprise if home else None
        pull = surprise * damping
        if singles:
            change, known = move(before, a, pull, learnt, at_home, unit, scores, day, result)
            entry = _record(ones[0], before, change, gain * a[1], known, result, states)
            change, known = move(other, b, -pull, learnt, at_home, unit, scores, day, WIN - result)
            return expected, [entry, _record(twos[0], other, change, gain * b[1], known, WIN - result, states)]
        entries = []
        for players, signed, outcome in (ones, pull, result), (twos, -pull, WIN - result):
            size = len(players)
            for player in players:
                before, own = states[player], outlooks[player]
                change, known = move(before, own, signed / size, learnt / size**2, at_home, unit, scores, day, outcome)
                entries.append(_record(player, before, change, gain * own[1] / size, known, outcome, states))
        return expected, entries

    def work_out(self, match: Match, states: States) -> list[Working]:
        sides, day, home = match.sides, match.day, self._has_home and home_of(match.sides)
        outlooks = [[self._outlook(states[player], day) for player in side.players] for side in sides]
        wholes, rivals = [_together(each) for each in outlooks], len(sides) - 1
        duels: list[list[tuple[float, ...]]] = [[] for _side in sides]
        for one, two in combinations(range(len(sides)), 2):
            a, b, result = wholes[one], wholes[two], duel_result(sides[one], sides[two])
            expected, by_result, by_score, *shared = self._duel(sides[one], sides[two], result, a, b, home, rivals)
            duels[one].append((b[0], b[1], result, expected, by_result, by_score, *shared))
            duels[two].append((a[0], a[1], WIN - result, 1 - expected, -by_result, -by_score, *shared))

        # One performance decides all of a side's duels, so together they are worth less than two separate ones.
        worth, working = 2 * rivals / len(sides), []
        places = [side.place for side in sides]
        for index, side in enumerate(sides):
            means = [sum(each) / rivals for each in zip(*duels[index], strict=True)]
            opposing, opposing_variance, result, expected, by_result, by_score, information, unit, scores = means
            damping = _damping(information * worth, wholes[index][1] + opposing_variance / rivals) * worth
            sign, size, surprise = -1 if index else 1, len(side.players), (by_result + by_score) * match.multiplier
            pull, learnt = surprise * damping / size, damping * information / LOGIT / size**2
            advantage = self._advantage(wholes[0], wholes[1], sign * home)
            verdict = DRAW + ((side.place == min(places)) - (side.place == max(places))) / 2
            at_home = sign * surprise if home else None
            for player, own in zip(side.players, outlooks[index], strict=True):
                state = states[player]
                change, known = self._move(state, own, pull, learnt, at_home, round(unit), round(scores), day, verdict)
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

    def _outlook(self, state: State, day: int) -> Outlook:
        """Time has faded the player's form, and made the rest less sure."""
        memory, most, form_deviation = state.memory, self.newcomer_deviation, self.form_deviation
        if memory is None or (known := memory.own) is None:
            return state.rating, most * most + form_deviation * form_deviation, 0, 0, 0, 0
        then, held, form, variance, home, unit, scores = known
        strength = state.rating + held
        if (days := day - then) > 0:
            days = days * BUSY_DAY_WEIGHT if days < BUSY_DAYS else days - BUSY_DAYS * (1 - BUSY_DAY_WEIGHT)
            faded = form * days / (days + self.form_days)
            strength -= faded / FINE
            form -= faded
            variance += self.yearly_drift * self.yearly_drift * days / 365
            if variance > most * most:
                variance = most * most
        return strength, variance + form_deviation * form_deviation, home, unit, scores, form  # type: ignore[return-value]

    def _advantage(self, a: Outlook, b: Outlook, home: int) -> float:
        return home * (self.home_advantage + (a[2] + b[2]) / FINE) if self._has_home else 0

    def _duel(
        self, first: Side, second: Side, result: float, a: Outlook, b: Outlook, home: int, rivals: int = 1
    ) -> Lesson:
        """Among many `rivals` the score weighs less, as the order says nearly as much and no freak can skew that."""
        strength, variance, _home, unit, scores, _form = a
        lead, variance, others = strength - b[0], variance + b[1], b[4]
        if home:
            lead += self._advantage(a, b, home)
        expected = _expected(lead, variance)
        if others:
            unit = (unit * scores + b[3] * others) / (scores + others)
            if others > scores:
                scores = others
        margin = self._margin(first, second, result)
        if margin is None or not (scores or margin):
            return expected, result - expected, 0, expected * (1 - expected), round(unit), scores

        unit = unit / FINE if scores else log(abs(margin))
        margin_lead, weight = self.margin_lead, self.score_weight / (100 * rivals)
        error = margin * exp(-unit) - lead / margin_lead
        if not -LARGEST_SURPRISE < error < LARGEST_SURPRISE:
            error = LARGEST_SURPRISE if error > 0 else -LARGEST_SURPRISE
        if scores < SCORES_REMEMBERED:
            scores += 1
        if unit > SMALLEST_UNIT or error * error > 1:
            unit += (error * error / (1 + variance / (margin_lead * margin_lead)) - 1) / (2 * scores + 2)
        slope = LOGIT / margin_lead
        information = (1 - weight) * expected * (1 - expected) + weight * slope * slope
        return (
            expected,
            (1 - weight) * (result - expected),
            weight * slope * error,
            information,
            floor(unit * FINE + 0.5),
            scores,
        )

    def _margin(self, first: Side, second: Side, result: float) -> float | None:
        """By how much the first side won, allowing for the wider margins of a high-scoring match."""
        own, other = first.score, second.score
        if own is None or other is None:
            return None
        if first.details and first.details.sets and second.details:
            own, other = games_won(
                list(zip(first.details.sets, second.details.sets, strict=False)), self.match_tiebreak
            )
        else:
            if self.lowest_wins:
                own, other = other, own
            # The places overrule the score, as after a disqualification.
            if (own - other) * (result - DRAW) < 0:
                return None
        return 0 if own == other else (own - other) / sqrt(sqrt(abs(own) + abs(other)))

    def _move(
        self, state: State, outlook: Outlook, pull: float, learnt: float, at_home: float | None,
        unit: int, scores: int, day: int, result: float,
    ) -> tuple[int, tuple[int, ...]]:  # fmt: skip
        """A player's change and new `Knowledge`. `at_home` is the home side's surprise, if one was at home."""
        strength, variance, home, _unit, _scores, form = outlook
        rating, memory, form_variance = state.rating, state.memory, self.form_deviation * self.form_deviation
        played = state.played - memory.played_before_reset if memory else state.played
        practice = self.practice_gain / (played + PRACTICE_MATCHES)
        change = due = floor(strength - rating + pull * variance + practice + 0.5)
        if due < 0:
            if result == WIN:
                change = 0
            elif rating + due < FLOOR:
                change = FLOOR - rating
        elif not result:
            change = 0
        if at_home is not None:
            home = floor(home * HOME_KEPT + at_home * HOME_RATE * FINE + 0.5)
        variance -= form_variance
        variance = floor(variance - variance * variance * learnt + 0.5)
        form = floor(form + pull * form_variance * FINE + 0.5)
        return change, (day, due - change, form, variance, home, unit, scores)  # type: ignore[return-value]


def _together(players: Sequence[Outlook]) -> Outlook:
    """A side is as strong as its players' mean."""
    if (size := len(players)) == 1:
        return players[0]
    strength = variance = home = unit = 0.0
    total = most = 0
    for own_strength, own_variance, own_home, own_unit, scores, _form in players:
        strength += own_strength
        variance += own_variance
        home += own_home
        unit += own_unit * scores
        total += scores
        if scores > most:
            most = scores
    return strength / size, variance / (size * size), home / size, unit / (total or 1), most, 0


def _expected(lead: float, variance: float) -> float:
    """Elo's curve, made flatter by doubt about the lead."""
    return 0.5 + 0.5 * tanh(0.5 * lead / sqrt(LOGIT * LOGIT + _UNSURE * variance))


def _damping(information: float, variance: float) -> float:
    """Points for each unit of surprise and of a player's variance. Doubt about anyone makes a match say less."""
    return LOGIT / (LOGIT * LOGIT + information * variance)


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
