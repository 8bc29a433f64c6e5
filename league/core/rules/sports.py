"""How a sport is scored. A discipline holds this, and a competition freezes it with its other rules."""

import tomllib
from collections.abc import Mapping
from dataclasses import dataclass, field, replace
from functools import cache
from importlib.resources import files
from typing import Any, Literal, Self

import msgspec

from ratings.errors import Refused
from ratings.events import Score
from ratings.settings import Setting, Value
from ratings.translation import gettext as _

NONE = "none"
"""How an option says that a choice is left empty."""
FIELD_OF = {"usual_best_of": "best_of", "usual_draws": "draws"}
"""The options that are not named after their field, because a knockout or a ladder has a setting of that name."""


@dataclass(frozen=True)
class Scoring:
    sport: str = "other"
    part: Literal["", "set", "game", "leg", "frame"] = ""
    """What the parts of a match are called, if it is played in parts."""
    best_of: int = 0
    """How many parts a match usually has at most, or 0 if that varies."""
    part_to: int = 0
    """The score that usually wins a part: 6 in tennis, 11 in table tennis. 0 if a part has no score of its own."""
    win_by: int = 1
    part_cap: int = 0
    """The score that wins a part whatever the lead: 7 in tennis, 30 in badminton. 0 if there is none."""
    decider_to: int = 0
    """The score that wins the last part, if that differs: 15 in volleyball."""
    match_tiebreak: bool = False
    """Whether a tie-break may stand in for the last set, and count as one set and one game."""
    side_size: int = 0
    """The usual number of players on a side, or 0 if that varies."""
    many_sides: bool = False
    """Whether a match usually has more than two sides."""
    draws: bool = True
    """Whether a match usually can be drawn."""
    extra_time: bool = False
    """Whether extra time or penalties can decide a match."""
    negative_scores: bool = False
    lowest_wins: bool = False
    times: bool = False
    """Whether scores are seconds, written as 1:23.456."""
    first_side: Literal["", "home", "white"] = ""
    """What it means to be named first, if anything."""
    unit: Literal["", "game", "point", "goal", "stroke"] = ""
    """What is scored: in each part if parts have scores of their own, and otherwise in the match."""
    total: int = 0
    """What both sides' scores usually add up to, or 0. A competition's format sets this, and never its sport."""

    def options(self) -> dict[str, Value]:
        """Every field, as `--set` and an export give it."""
        values = {name: getattr(self, FIELD_OF.get(name, name)) for name in scoring_options()}
        return {name: NONE if value == "" else value for name, value in values.items()}

    def with_options(self, options: Mapping[str, object]) -> Self:
        """Change the fields that `options` names. Changing `sport` here fills in nothing else."""
        values = {name: each.clean(options[name]) for name, each in scoring_options().items() if name in options}
        changes: dict[str, Any] = {
            FIELD_OF.get(name, name): "" if value == NONE else value for name, value in values.items()
        }
        scoring = replace(self, **changes)
        if 0 < scoring.part_cap < scoring.part_to:
            message = _("%(lower)s (%(low)g) cannot be above %(higher)s (%(high)g).")
            raise Refused(
                message % {"lower": "part_to", "low": scoring.part_to, "higher": "part_cap", "high": scoring.part_cap}
            )
        return scoring


@dataclass(frozen=True)
class Preset:
    """What choosing a sport fills in. See `sports.toml`."""

    scoring: Scoring = field(default_factory=Scoring)
    points: tuple[Score, Score] = (3, 0)
    outcomes: tuple[str, ...] = ("forfeit",)
    settings: dict[str, int | float | bool | str] = field(default_factory=dict)


@cache
def presets() -> dict[str, Preset]:
    data = tomllib.loads(files(__package__).joinpath("sports.toml").read_text("utf-8"))
    found = msgspec.convert(data, dict[str, Preset])
    return {sport: replace(each, scoring=replace(each.scoring, sport=sport)) for sport, each in found.items()}


@cache
def scoring_options() -> dict[str, Setting]:
    choices = {
        "sport": tuple(presets()),
        "part": (NONE, "set", "game", "leg", "frame"),
        "unit": (NONE, "game", "point", "goal", "stroke"),
        "first_side": (NONE, "home", "white"),
    }
    numbers = {
        "usual_best_of": (0, 99),
        "part_to": (0, 1000),
        "win_by": (1, 10),
        "part_cap": (0, 1000),
        "decider_to": (0, 1000),
        "side_size": (0, 100),
    }
    switches = ("match_tiebreak", "many_sides", "usual_draws", "extra_time", "negative_scores", "lowest_wins", "times")
    return {
        **{name: Setting(name, str, None, choices=each) for name, each in choices.items()},
        **{name: Setting(name, int, None, *limits) for name, limits in numbers.items()},
        **{name: Setting(name, bool, None) for name in switches},
    }
