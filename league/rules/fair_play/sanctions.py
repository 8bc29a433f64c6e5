"""The ladder of sanctions, and what each rung does."""

from enum import IntEnum

from league.rules.fair_play.settings import FairPlaySettings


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
