"""The arithmetic of the skill system: a Kalman filter for each player, whose formulas are in docs/ratings.md.

Everything is in rating points. Constants are written as floats, as Python is much slower at mixed arithmetic.
"""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import partial
from math import exp, floor, log, pi, sqrt, tanh
from typing import NamedTuple

from ratings.events import DRAW, LOSS, MAX_SIDES, WIN, Side, games_won
from ratings.settings import Configurable, setting
from ratings.state import State

LOGIT = 400 / log(10)
"""The lead at which the odds are e to one."""
FLOOR = 1

# Strength changes mostly in breaks, so the first days after a match count for less than later ones.
BUSY_DAYS, BUSY_DAY_WEIGHT = 45, 0.2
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
_DAYS_DISCOUNTED, _HOME_STEP = BUSY_DAYS * (1 - BUSY_DAY_WEIGHT), HOME_RATE * FINE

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
Lesson = tuple[float, float, float, float, int, int]
"""For the first side of a duel: expected score, surprise of result and of score, information, unit and scores."""


class Filter:
    def __init__(self, settings: SkillSettings) -> None:
        self.has_home = bool(settings.first_side and settings.home_advantage)
        self.lowest_wins, self.match_tiebreak = settings.lowest_wins, settings.match_tiebreak
        self.most_variance = float(settings.newcomer_deviation**2)
        self.form_variance, self.form_days = float(settings.form_deviation**2), float(settings.form_days)
        self.daily_drift = settings.yearly_drift**2 / 365
        self.practice_gain, self.home_advantage = settings.practice_gain, float(settings.home_advantage)
        self.margin_lead, self.score_weight = float(settings.margin_lead), settings.score_weight / 100

    def outlook(self, state: State, day: int) -> Outlook:
        """Time has faded the player's form, and made the rest less sure."""
        if (memory := state.memory) is None or (known := memory.own) is None:
            return float(state.rating), self.most_variance + self.form_variance, 0, 0, 0, 0
        then, held, form, variance, home, unit, scores = known
        days = day - then if day > then else 0
        days = BUSY_DAY_WEIGHT * days if days < BUSY_DAYS else days - _DAYS_DISCOUNTED
        faded = days / (days + self.form_days) * form
        variance = self.daily_drift * days + variance
        if variance > self.most_variance:
            variance = self.most_variance
        return state.rating + held - faded / FINE, variance + self.form_variance, home, unit, scores, form - faded  # type: ignore[return-value]

    def advantage(self, a: Outlook, b: Outlook, home: int) -> float:
        return (self.home_advantage + (a[2] + b[2]) / FINE) * home if self.has_home else 0

    def duel(
        self, first: Side, second: Side, result: float, a: Outlook, b: Outlook, home: int, rivals: float = 1.0
    ) -> Lesson:
        """Among many `rivals` the score weighs less, as the order says nearly as much and no freak can skew that."""
        strength, variance, _home, unit, scores, _form = a
        lead, variance, others = strength - b[0], variance + b[1], b[4]
        if home:
            lead += self.advantage(a, b, home)
        expected = expected_score(lead, variance)
        if others:
            unit = (unit * scores + b[3] * others) / (scores + others)
            if others > scores:
                scores = others
        margin = self._margin(first, second, result)
        if margin is None or not (scores or margin):
            return expected, result - expected, 0.0, expected * (1.0 - expected), round(unit), scores

        unit = unit / FINE if scores else log(abs(margin))
        margin_lead, weight = self.margin_lead, self.score_weight / rivals
        error = margin * exp(-unit) - lead / margin_lead
        if abs(error) > LARGEST_SURPRISE:
            error = LARGEST_SURPRISE if error > 0.0 else -LARGEST_SURPRISE
        if scores < SCORES_REMEMBERED:
            scores += 1
            weight *= scores / (scores + SCORES_TO_HALF_TRUST)
        if unit > SMALLEST_UNIT or error * error > 1.0:
            unit += (error * error / (1.0 + variance / (margin_lead * margin_lead)) - 1.0) / (2 * scores + 2)
        slope, rest = LOGIT / margin_lead, 1.0 - weight
        information = rest * expected * (1.0 - expected) + weight * slope * slope
        by_result, by_score = rest * (result - expected), weight * slope * error
        return expected, by_result, by_score, information, floor(unit * FINE + 0.5), scores

    def _margin(self, first: Side, second: Side, result: float) -> float | None:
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

    def move(
        self, state: State, outlook: Outlook, pull: float, learnt: float, at_home: float | None,
        unit: int, scores: int, day: int, result: float,
    ) -> tuple[int, tuple[int, ...]]:  # fmt: skip
        """A player's change and new `Knowledge`. `at_home` is the home side's surprise, if one was at home."""
        strength, variance, home, _unit, _scores, form = outlook
        rating, memory, form_variance = state.rating, state.memory, self.form_variance
        played = state.played - memory.played_before_reset if memory else state.played
        practice = self.practice_gain / (played + PRACTICE_MATCHES)
        change = due = floor(strength + pull * variance + practice + 0.5) - rating
        if due < 0:
            if result == WIN:
                change = 0
            elif rating + due < FLOOR:
                change = FLOOR - rating
        elif result == LOSS:
            change = 0
        if at_home is not None:
            home = floor(HOME_KEPT * home + at_home * _HOME_STEP + 0.5)
        variance -= form_variance
        variance = floor(variance - variance * variance * learnt + 0.5)
        form = floor(form + pull * form_variance * FINE + 0.5)
        return change, (day, due - change, form, variance, home, unit, scores)  # type: ignore[return-value]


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


def expected_score(lead: float, variance: float) -> float:
    """Elo's curve, made flatter by doubt about the lead."""
    return 0.5 + 0.5 * tanh(0.5 * lead / sqrt(_LOGIT_SQUARED + _UNSURE * variance))


def damping_for(information: float, variance: float) -> float:
    """Points for each unit of surprise and of a player's variance. Doubt about anyone makes a match say less."""
    return LOGIT / (_LOGIT_SQUARED + information * variance)
