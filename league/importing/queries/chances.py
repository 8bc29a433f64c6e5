"""What the rating system expected of matches just before they were played, for the export's `chance_a`.

A ledger entry holds the player's state from before its event, so nothing here can see a match's own result.
"""

from collections.abc import Sequence

from django.utils.translation import gettext as _

from league.core.models import Competition, Event
from league.core.queries.history import decode_entries, decode_sides
from league.core.queries.links import SeasonIds
from league.infra.batches import batches
from league.infra.db.reads import raw_rows
from ratings.errors import Refused
from ratings.systems.base import home_of

COLUMN = "chance_a"


def _rating_seasons(competition: Competition) -> list[Competition]:
    """The ladders that rate its matches: itself, or the seasons that it counts for."""
    if competition.is_rated:
        return [competition]
    if not (ids := SeasonIds.of(competition).all):
        message = _("%(name)s counts for no ladder, so there are no ratings to take its chances from.")
        raise Refused(message % {"name": competition})
    return list(Competition.objects.filter(pk__in=ids))


class Expectations:
    def __init__(self, competition: Competition) -> None:
        seasons = _rating_seasons(competition)
        if behind := next((season for season in seasons if season.recalculating), None):
            raise Refused(_("%(name)s is being recalculated. Try again when that has finished.") % {"name": behind})
        self._systems = {season.pk: season.ruleset.engine for season in seasons}
        self._key = "pk" if competition.is_rated else "origin"

    def cells(self, matches: Sequence[int]) -> dict[int, str]:
        """The first side's expected score, by match. Among more sides, it is the average against each of the others.

        A match that no ladder rated has none.
        """
        found = {}
        for batch in batches(matches):
            rated = Event.objects.filter(**{f"{self._key}__in": batch}, kind__in=Event.RESULTS, ledger__isnull=False)
            columns = (self._key, "competition", "day", "sides", "ledger__entries")
            for match, season, day, stored_sides, entries in raw_rows(rated.values_list(*columns)):
                # A player's first entry comes before any decay, which the system works out again for the day.
                before = {entry.player: entry.before for entry in reversed(decode_entries(entries))}
                sides, chances = decode_sides(stored_sides), self._systems[season].chances
                own, *others = ([before[player] for player in side.players] for side in sides)
                expected = [chances(own, other, day=day, home=home_of(sides)).expected for other in others]
                found[match] = f"{sum(expected) / len(expected):.6f}"
        return found
