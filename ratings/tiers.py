"""Named rating thresholds. They affect display only."""

from bisect import bisect_right
from collections.abc import Iterable, Sequence
from itertools import pairwise
from typing import NamedTuple

from ratings.errors import Refused
from ratings.state import State
from ratings.systems import System
from ratings.systems.base import MAX_RATING
from ratings.translation import gettext as _
from ratings.translation import grouped

NAMES = ("Bronze", "Silver", "Gold", "Platinum", "Diamond")
PERCENTILES = (0, 40, 70, 90, 95)
MAX_TIERS = 30
MAX_NAME_LENGTH = 40


class Tier(NamedTuple):
    name: str
    threshold: int


def default_tiers(system: System) -> tuple[Tier, ...]:
    return tuple(map(Tier, NAMES, system.tier_thresholds))


def tiers_from_population(tiers: Sequence[Tier], ratings: Iterable[int]) -> tuple[Tier, ...]:
    """Move the thresholds so that the tiers start at fixed percentiles. Five tiers keep their names."""
    population = sorted(ratings)
    if not population:
        raise Refused(_("Nobody has played yet, so there are no ratings to set the tiers from."))
    names = [tier.name for tier in tiers] if len(tiers) == len(NAMES) else NAMES
    return tuple(map(Tier, names, [population[len(population) * each // 100] for each in PERCENTILES]))


def check_tiers(tiers: Sequence[Tier]) -> None:
    if len(tiers) > MAX_TIERS:
        raise Refused(_("There can be at most %(limit)s tiers.") % {"limit": MAX_TIERS})
    if not all(0 < len(tier.name.strip()) <= MAX_NAME_LENGTH for tier in tiers):
        raise Refused(_("Each tier needs a name of at most %(limit)s characters.") % {"limit": MAX_NAME_LENGTH})
    if any(abs(tier.threshold) > MAX_RATING for tier in tiers):
        raise Refused(_("A tier must start within %(limit)s of 0.") % {"limit": grouped(MAX_RATING)})
    for lower, higher in pairwise(tiers):
        if lower.threshold > higher.threshold:
            raise Refused(
                _("List the tiers from the lowest up: %(higher)s starts below %(lower)s.")
                % {"higher": higher.name, "lower": lower.name}
            )


def tier_shown(tiers: Sequence[Tier], state: State, rating: int) -> int:
    """The index of the tier for `rating`, or of a higher one to which the player was promoted just now."""
    thresholds = [tier.threshold for tier in tiers]
    *earlier, current = [
        max(0, bisect_right(thresholds, each) - 1) for each in (*state.remembered.trail, state.rating, rating)
    ]
    return max([current, *(after for before, after in pairwise(earlier) if after > before)])
