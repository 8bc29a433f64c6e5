"""Numbers as a reader writes them, and what the systems' explanations have in common."""

from collections.abc import Sequence
from dataclasses import replace
from typing import Any, NamedTuple

from django.utils.translation import gettext as _

from league.core.labels import stock_name
from league.core.rules.notation import write_score
from league.core.rules.ruleset import Outcome
from league.core.rules.sports import Scoring
from league.infra.humanize import decimal, percentage
from ratings.events import DRAW, WIN, Score, Side, Statistics
from ratings.state import State
from ratings.systems.base import Move, System

MINUS = "−"


def number(value: float, places: int = 2) -> str:
    """Format a number. One that would look like an exact half gets more decimals, so that its rounding makes sense."""
    if round(value, places) % 1 == 0.5:
        places = 5
    text = decimal(f"{abs(value):.{places}f}".rstrip("0").rstrip("."))
    return MINUS + text if value < 0 and text != "0" else text


def signed(value: float) -> str:
    text = number(value)
    return f"+{text}" if value > 0 and text != "0" else text


def percent(fraction: float) -> str:
    return percentage(number(round(100 * fraction, 1)))


def write_points(points: Score, scoring: Scoring) -> str:
    return decimal(write_score(points, replace(scoring, times=False) if scoring.times else scoring))


class Step(NamedTuple):
    text: str
    figure: str = ""


class Section(NamedTuple):
    title: str
    rules: Sequence[str]


class Case(NamedTuple):
    """One player's part in one match."""

    before: State
    side: Side
    sides: Sequence[Side]
    outcome: Outcome
    statistics: Statistics
    scoring: Scoring


def say(sentence: str, **values: Any) -> str:
    return sentence % {name: number(each) if isinstance(each, int | float) else each for name, each in values.items()}


def chance(case: Case, mean: float, opposing_mean: float, expected: float) -> Step:
    if len(case.sides) > 2:
        text = _("Rated %(own)s among sides averaging %(other)s, they were expected to beat this share of them.")
    elif any(len(side.players) > 1 for side in case.sides):
        text = _("Their side averaged %(own)s against %(other)s, which gave it this chance of winning.")
    else:
        text = _("Rated %(own)s against %(other)s, they had this chance of winning.")
    return Step(say(text, own=mean, other=opposing_mean), percent(expected))


def multiplier(case: Case) -> list[Step]:
    if case.outcome.multiplier == 1:
        return []
    text = _("The outcome was “%(name)s”, which scales the points at stake.")
    return [Step(say(text, name=stock_name(case.outcome.name)), times(case.outcome.multiplier))]


def surprise(k: float, result: float, expected: float) -> Step:
    if result == WIN:
        text = _("They won, which counts as 100%%: %(k)s × (100%% − %(expected)s).")
    elif result == DRAW:
        text = _("They drew, which counts as 50%%: %(k)s × (50%% − %(expected)s).")
    else:
        text = _("They lost, which counts as 0%%: %(k)s × (0%% − %(expected)s).")
    return Step(say(text, k=k, expected=percent(expected)), signed(k * (result - expected)))


def at_stake(k: int) -> Step:
    return Step(_("Every match starts with this many points at stake."), number(k))


def floor(lowest: int, change: int) -> Step:
    return Step(say(_("A defeat cannot take a rating below %(floor)s."), floor=lowest), signed(change))


def rounded(change: int) -> Step:
    return Step(_("That is rounded to whole points."), signed(change))


def times(factor: float) -> str:
    return f"× {number(factor, places=3)}"


def starting_rule(base: int) -> str:
    return say(_("Newcomers start on %(base)s, unless they have been given a starting rating."), base=base)


def chance_rule(deviation: int = 400) -> str:
    text = _(
        "The two sides' average ratings give each a chance of winning. Equal sides have 50%% each, and a lead of "
        "%(deviation)s points makes the odds ten to one."
    )
    return say(text, deviation=deviation)


def voiding_rule() -> str:
    return _("A voided match is as if it had never been played, and every later rating is worked out again.")


def steps(system: System, case: Case, working: Move) -> list[Step]:
    return [Step(say(_("With %(k)s points at stake, the result was worth this."), k=working[1]), signed(working[0]))]


def rules(system: System) -> list[Section]:
    return [Section(_("How ratings move"), [starting_rule(system.base)])]
