"""What must hold of any result, whatever rates it."""

from collections.abc import Mapping, Sequence

from ratings.errors import Refused
from ratings.events import Side, Statistics, players_of
from ratings.translation import gettext as _

MAX_SIDE_SIZE = 100
MAX_SCORE = 1_000_000_000
STATISTIC_LIMITS = {"kd": 1000, "objective": 100, "ping": 60_000, "party": 1000}


def check_sides(sides: Sequence[Side]) -> None:
    if len(sides) < 2:
        raise Refused(_("A match needs at least two sides."))
    scored = sides[0].score is not None
    for players, place, score in sides:
        if not 1 <= len(players) <= MAX_SIDE_SIZE:
            raise Refused(_("Each side needs from 1 to %(limit)s players.") % {"limit": MAX_SIDE_SIZE})
        if not 1 <= place <= len(sides):
            raise Refused(_("A place must be from 1 to %(sides)s.") % {"sides": len(sides)})
        if (score is not None) != scored:
            raise Refused(_("Give a score for every side, or for none."))
        if score is not None and not 0 <= score <= MAX_SCORE:
            raise Refused(_("A score must be a whole number from 0 to %(limit)s.") % {"limit": f"{MAX_SCORE:,}"})
    everyone = players_of(sides)
    if len(set(everyone)) < len(everyone):
        raise Refused(_("Nobody can appear twice in a match."))


def check_statistics(sides: Sequence[Side], statistics: Mapping[int, Statistics]) -> None:
    if statistics.keys() - set(players_of(sides)):
        raise Refused(_("Statistics were given for someone who did not play in the match."))
    for reported in statistics.values():
        for name, limit in STATISTIC_LIMITS.items():
            value = getattr(reported, name)
            if value is not None and not 0 <= value <= limit:
                raise Refused(
                    _("%(name)s must be a number from 0 to %(limit)s, not “%(value)s”.")
                    % {"name": name, "limit": f"{limit:,}", "value": value}
                )
