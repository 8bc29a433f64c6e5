"""The arithmetic of the skill system: a Kalman filter for each player, whose formulas are in docs/ratings.md.

Everything is in rating points. Constants are written as floats, as Python is much slower at mixed arithmetic.
"""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import partial
from math import exp, floor, log, pi, sqrt, tanh
from typing import NamedTuple

from ratings.events import DRAW, LOSS, MAX_SIDES, WIN, Match, Side, duel_result, games_won
from ratings.settings import Configurable, setting
from ratings.state import BY_MATCH, NO_MEMORY, Entry, Memory, State, States, build
from ratings.systems.base import home_of

LOGIT = 400 / log(10)
"""The lead at which the odds are e to one."""
FLOOR = 1

# Strength changes mostly in breaks, so the first days after a match count for less than later ones.
BUSY_DAYS, BUSY_DAY_WEIGHT = 45, 0.2
LONGEST_USUAL_BREAK = 1000
"""In days. What a shorter one does is worked out only once."""
PRACTICE_MATCHES = 10
"""After this many matches, practice is worth half as much as at first."""
LARGEST_SURPRISE = 3.0
"""In usual errors. A freak score counts as no more than this."""
SCORES_REMEMBERED = 100
SCORES_TO_HALF_TRUST = 3
"""The first few scores say little about what a usual margin is, so they get less of the weight."""
HOME_RATE, HOME_KEPT = 1.6, 0.997
"""How fast a player's own home advantage is learnt, and how much of it survives each match."""
# A long run of level scores would otherwise shrink the unit until it was no longer a number.
SMALLEST_UNIT = -20.0
FINE = 10_000.0
"""Fractions are stored as whole numbers of this many to the point."""

_LOGIT_SQUARED, _UNSURE = LOGIT**2, pi / 8
_HOME_STEP = HOME_RATE * FINE

fine_tuning = partial(setting, advanced=True)


@dataclass(frozen=True)
class SkillSettings(Configurable):
    """Nobody needs to understand the fine-tuning, because a history can choose it."""

    base: int = setting(1000, 100, 5000)
    uneven_sides: bool = setting(True)
    draws: bool = setting(True)
    max_sides: int = setting(MAX_SIDES, 2, MAX_SIDES)
    placement_matches: int = fine_tuning(8, 0, 100)
    sure_deviation: int = fine_tuning(175, 0, 1000)
    newcomer_deviation: int = fine_tuning(280, 10, 1000)
    yearly_drift: int = fine_tuning(75, 0, 1000)
    form_deviation: int = fine_tuning(35, 0, 200)
    form_days: int = fine_tuning(110, 1, 10_000)
    practice_gain: int = fine_tuning(70, 0, 500)
    score_weight: int = fine_tuning(80, 0, 100)
    margin_lead: int = fine_tuning(260, 50, 2000)
    home_advantage: int = fine_tuning(80, 0, 500)
    lowest_wins: bool = setting(False)
    first_side: str = setting("", choices=("", "home", "white"))
    match_tiebreak: bool = setting(False)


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
Lesson = tuple[float, float, float, float, float, int, int]
"""For the first side: expected score, home advantage, surprise of result and of score, information, unit and scores."""


class Breaks(dict[int, tuple[float, float]]):
    """By its length in days, the variance that a break adds and the share of form that it takes away."""

    def __init__(self, settings: SkillSettings) -> None:
        self.daily_drift, self.form_days = settings.yearly_drift**2 / 365, settings.form_days

    def __missing__(self, days: int) -> tuple[float, float]:
        time = BUSY_DAY_WEIGHT * max(0, days) if days < BUSY_DAYS else days - BUSY_DAYS * (1 - BUSY_DAY_WEIGHT)
        effects = self.daily_drift * time, time / (time + self.form_days)
        if 0 <= days < LONGEST_USUAL_BREAK:
            self[days] = effects
        return effects


class Filter:
    def __init__(self, settings: SkillSettings) -> None:
        self.has_home = bool(settings.first_side and settings.home_advantage)
        self.lowest_wins, self.match_tiebreak = settings.lowest_wins, settings.match_tiebreak
        self.most_variance, self.form_variance = (
            float(settings.newcomer_deviation**2),
            float(settings.form_deviation**2),
        )
        self.breaks = Breaks(settings)
        self.practice_gain, self.home_advantage = settings.practice_gain, float(settings.home_advantage)
        self.margin_lead, self.score_weight = float(settings.margin_lead), settings.score_weight / 100

    def outlook(self, state: State, day: int) -> Outlook:
        """Time has faded the player's form, and made the rest less sure."""
        if (memory := state.memory) is None or (known := memory.own) is None:
            return float(state.rating), self.most_variance + self.form_variance, 0, 0, 0, 0
        then, held, form, variance, home, unit, scores = known
        drift, fading = self.breaks[day - then]  # type: ignore[index]
        faded, variance = fading * form, drift + variance
        if variance > self.most_variance:
            variance = self.most_variance
        return state.rating + held - faded / FINE, variance + self.form_variance, home, unit, scores, form - faded  # type: ignore[return-value]

    def margin(self, first: Side, second: Side, result: float) -> float | None:
        """By how much the first side won, allowing for the wider margins of a high-scoring match."""
        own, other, details = first.score, second.score, first.details
        if own is None or other is None:
            return None
        if details and details.sets and second.details:
            own, other = games_won(list(zip(details.sets, second.details.sets, strict=False)), self.match_tiebreak)
        else:
            if self.lowest_wins:
                own, other = other, own
            # The places overrule the score, as after a disqualification.
            if own < other if result > DRAW else own > other and result < DRAW:
                return None
        return 0.0 if own == other else (own - other) / sqrt(sqrt(abs(own) + abs(other)))

    def duel(
        self, a: Outlook, b: Outlook, home: int, result: float = DRAW, margin: float | None = None, rivals: float = 1.0
    ) -> Lesson:
        """Among many `rivals` the score weighs less, as the order says nearly as much and no freak can skew that."""
        strength, variance, own_home, unit, scores, _form = a
        other_strength, other_variance, other_home, other_unit, others, _form = b
        advantage = (self.home_advantage + (own_home + other_home) / FINE) * home if home else 0.0
        lead, variance = strength - other_strength + advantage, variance + other_variance
        # Elo's curve, made flatter by doubt about the lead.
        expected = 0.5 + 0.5 * tanh(0.5 * lead / sqrt(_LOGIT_SQUARED + _UNSURE * variance))
        if others:
            unit = (unit * scores + other_unit * others) / (scores + others)
            if others > scores:
                scores = others
        if margin is None or not (scores or margin):
            return expected, advantage, result - expected, 0.0, expected * (1.0 - expected), round(unit), scores

        unit = unit / FINE if scores else log(abs(margin))
        margin_lead, weight = self.margin_lead, self.score_weight / rivals
        error = margin * exp(-unit) - lead / margin_lead
        if error > LARGEST_SURPRISE:
            error = LARGEST_SURPRISE
        elif error < -LARGEST_SURPRISE:
            error = -LARGEST_SURPRISE
        if scores < SCORES_REMEMBERED:
            scores += 1
            weight *= scores / (scores + SCORES_TO_HALF_TRUST)
        if unit > SMALLEST_UNIT or error * error > 1.0:
            unit += (error * error / (1.0 + variance / (margin_lead * margin_lead)) - 1.0) / (2 * scores + 2)
        slope, rest = LOGIT / margin_lead, 1.0 - weight
        information = rest * expected * (1.0 - expected) + weight * slope * slope
        by_result, by_score = rest * (result - expected), weight * slope * error
        return expected, advantage, by_result, by_score, information, floor(unit * FINE + 0.5), scores

    def play_duel(self, match: Match, states: States) -> tuple[float, list[Entry]]:
        """Most matches have two sides, so there are no duels to average."""
        day, sides, multiplier = match.day, match.sides, match.multiplier
        first, second = sides
        ones, twos, result = first.players, second.players, duel_result(first, second)
        if singles := len(ones) == 1 and len(twos) == 1:
            a, b = self.outlook(states[ones[0]], day), self.outlook(states[twos[0]], day)
        else:
            teams = self._outlooks(ones, states, day), self._outlooks(twos, states, day)
            a, b = map(together, teams)
        home, margin = self.has_home and home_of(sides), self.margin(first, second, result)
        expected, _advantage, by_result, by_score, information, unit, scores = self.duel(a, b, home, result, margin)
        surprise, damping = (by_result + by_score) * multiplier, damping_for(information, a[1] + b[1])
        gain, pull, learnt = damping * multiplier, surprise * damping, damping * information / LOGIT
        at_home, opposite = surprise if home else None, WIN - result
        if singles:
            return expected, [
                self.move(states, ones[0], a, day, result, result, gain, pull, learnt, at_home, unit, scores),
                self.move(states, twos[0], b, day, opposite, opposite, gain, -pull, learnt, at_home, unit, scores),
            ]
        entries = []
        for players, outlooks, outcome, signed in (ones, teams[0], result, pull), (twos, teams[1], opposite, -pull):
            size = len(players)
            shares = day, outcome, outcome, gain / size, signed / size, learnt / size**2, at_home, unit, scores
            for player, own in zip(players, outlooks):  # noqa: B905
                entries.append(self.move(states, player, own, *shares))
        return expected, entries

    def _outlooks(self, players: Sequence[int], states: States, day: int) -> list[Outlook]:
        return [self.outlook(states[player], day) for player in players]

    def move(
        self, states: States, player: int, outlook: Outlook, day: int, verdict: float, result: float,
        gain: float, pull: float, learnt: float, at_home: float | None, unit: int, scores: int,
    ) -> Entry:  # fmt: skip
        """Advance one player. `at_home` is the home side's surprise, if one was at home.

        The `verdict` is a win for a side that nobody beat, and a loss for one that beat nobody.
        """
        strength, variance, home, _unit, _scores, form = outlook
        state = states[player]
        rating, memory, form_variance = state.rating, state.memory or NO_MEMORY, self.form_variance
        before_reset, frozen_until = memory.played_before_reset, memory.frozen_until
        practice = self.practice_gain / (state.played - before_reset + PRACTICE_MATCHES)
        change = due = floor(strength + pull * variance + practice + 0.5) - rating
        if due < 0:
            if verdict == WIN:
                change = 0
            elif rating + due < FLOOR:
                change = FLOOR - rating
        elif verdict == LOSS:
            change = 0
        held = due - change
        if frozen_until > day:
            # Gains are discarded, so they must not be held over either.
            change, held = min(change, 0), min(held, 0)
        else:
            frozen_until = 0
        if at_home is not None:
            home = floor(HOME_KEPT * home + at_home * _HOME_STEP + 0.5)
        lasting = variance - form_variance
        form = floor(form + pull * form_variance * FINE + 0.5)
        known = day, held, form, floor(lasting - lasting * lasting * learnt + 0.5), home, unit, scores
        memory = build(Memory, ((), known, memory.awaiting_reversal, 0, 0, frozen_until, before_reset, 0))
        states[player] = state.after_match(change, result, day, memory)
        return build(Entry, (player, state, change, gain * variance, BY_MATCH))


def together(players: Sequence[Outlook]) -> Outlook:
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


def damping_for(information: float, variance: float) -> float:
    """Points for each unit of surprise and of a player's variance. Doubt about anyone makes a match say less."""
    return LOGIT / (_LOGIT_SQUARED + information * variance)
