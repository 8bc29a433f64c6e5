"""The tiers of sanctions, and what a reinstated player has to show before the rest of theirs is lifted."""

from collections.abc import Sequence
from enum import IntEnum
from math import sqrt
from typing import NamedTuple

from league.fair_play.rules.evidence import Game
from league.fair_play.rules.settings import FairPlaySettings

DAY = 24 * 60 * 60


class Tier(IntEnum):
    """Each includes the effects of those below it."""

    WATCH = 0
    SOFT = 1
    MEDIUM = 2
    HARD = 3
    COMPETITIVE_BAN = 4
    ACCOUNT_BAN = 5


HIGHEST_AUTOMATIC = Tier.MEDIUM
LENGTH_SETTINGS = {Tier.WATCH: "watch_days", Tier.SOFT: "soft_days", Tier.MEDIUM: "medium_days", Tier.HARD: "hard_days"}
"""The other tiers are permanent."""
LEAST_DEDUCTION, MOST_DEDUCTION = 50, 500


def usual_days(tier: Tier, settings: FairPlaySettings) -> int | None:
    return getattr(settings, LENGTH_SETTINGS[tier]) if tier in LENGTH_SETTINGS else None


def allowed_days(tier: Tier) -> range:
    limits = FairPlaySettings.settings()[LENGTH_SETTINGS[tier]]
    return range(int(limits.low or 0), int(limits.high or 0) + 1)


def after_repeat(earned: Tier, previous: Tier | None) -> Tier:
    return earned if previous is None else Tier(min(max(earned, previous + 1), Tier.ACCOUNT_BAN))


class Goal(NamedTuple):
    done: int
    needed: int

    @property
    def is_met(self) -> bool:
        return self.done >= self.needed


class Calibration(NamedTuple):
    matches: Goal
    match_days: Goal
    deviations: float
    """How far the results are above expectation, in standard deviations."""
    is_as_expected: bool
    minutes: Goal | None
    """The other way through, which only the lightest tiers have."""
    minutes_days: Goal | None

    @property
    def is_complete(self) -> bool:
        by_matches = self.matches.is_met and self.match_days.is_met and self.is_as_expected
        return by_matches or all(goal and goal.is_met for goal in (self.minutes, self.minutes_days))


def calibrate(
    tier: Tier, began: float, now: float, games: Sequence[Game], minutes: float, settings: FairPlaySettings
) -> Calibration:
    """Only the latest matches are judged, so that one lucky run does not count against a player for ever."""
    latest = [game for game in games if game.at > began][-settings.calibration_matches :]
    spread = sqrt(sum(game.expected * (1 - game.expected) for game in latest))
    deviations = sum(game.result - game.expected for game in latest) / spread if spread else 0
    light = tier <= Tier.SOFT
    return Calibration(
        matches=_goal(len(latest), settings.calibration_matches),
        match_days=_goal((latest[-1].at - began) / DAY if latest else 0, settings.calibration_days),
        deviations=deviations,
        is_as_expected=abs(deviations) <= settings.calibration_deviations,
        minutes=_goal(minutes, settings.calibration_minutes) if light else None,
        minutes_days=_goal((now - began) / DAY, settings.calibration_minutes_days) if light else None,
    )


def _goal(done: float, needed: int) -> Goal:
    return Goal(min(max(0, int(done)), needed), needed)
