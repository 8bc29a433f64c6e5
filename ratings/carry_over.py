"""Starting ratings for a new season, from how the last one ended."""

from collections.abc import Mapping
from statistics import median

from ratings.arithmetic import round_half_up
from ratings.errors import Refused
from ratings.state import State
from ratings.systems.base import System
from ratings.translation import gettext as _


def matches_to_be_carried(source: System) -> int:
    return 0 if source.carries_everyone else max(1, source.matches_to_place)


def carry_over(source: System, final: Mapping[int, State], target: System, soft_reset: float) -> dict[int, int]:
    """Keep the fraction `soft_reset` of each player's distance from the middle."""
    if not target.can_carry_over:
        raise Refused(_("The %(name)s system starts everyone afresh, so it has no carry-over.") % {"name": target.name})
    needed = matches_to_be_carried(source)
    ratings = {player: state.rating for player, state in final.items() if state.played_since_reset >= needed}
    middle = median(ratings.values()) if ratings and not source.carries_everyone else source.base
    return {
        player: min(max(1, round_half_up(target.base + (rating - middle) * soft_reset)), target.highest_rating)
        for player, rating in ratings.items()
    }
