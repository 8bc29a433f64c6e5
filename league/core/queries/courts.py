"""Where a match is played. A court is known by its name, and is called whatever its sport calls it."""

from collections.abc import Sequence
from typing import Any, NamedTuple

from django.db.models import QuerySet
from django.utils.translation import gettext_lazy as _
from django.utils.translation import pgettext_lazy

from league.core.labels import Text
from league.core.models import Competition, Match
from league.core.queries.kinds import kind_of
from league.core.queries.plans import with_plans
from league.core.queries.results import Listed
from league.core.rules.names import name_key
from league.core.rules.sports import Scoring
from league.infra.batches import batches
from league.infra.db.prepared import prepared

LONGEST_NUMBER = 2


class Surface(NamedTuple):
    key: str
    plural: Text
    numbered: Text


COURT = Surface("court", _("Courts"), _("Court %(name)s"))
TABLE = Surface("table", pgettext_lazy("to play on", "Tables"), pgettext_lazy("to play on", "Table %(name)s"))
CHESSBOARD = Surface("board", pgettext_lazy("chess", "Boards"), pgettext_lazy("chess", "Board %(name)s"))
DARTBOARD = Surface("board", pgettext_lazy("darts", "Boards"), pgettext_lazy("darts", "Board %(name)s"))
PITCH = Surface("pitch", _("Pitches"), _("Pitch %(name)s"))
SURFACES = {
    "table_tennis": TABLE,
    "foosball": TABLE,
    "pool": TABLE,
    "board_game": TABLE,
    "chess": CHESSBOARD,
    "darts": DARTBOARD,
    "football": PITCH,
}
"""By sport. Any other has courts."""


def surface_of(competition: Competition) -> Surface:
    return SURFACES.get(competition.ruleset.scoring.sport, COURT)


def court_in_words(court: str, competition: Competition) -> str:
    """`1` becomes "Court 1" and `B` "Table B", but "Centre" stays as it is."""
    if court.isdigit() or 0 < len(court) <= LONGEST_NUMBER:
        return str(surface_of(competition).numbered % {"name": court})
    return court


def court_key(court: str, competition: Competition) -> str:
    """The same in every competition that uses this court. A club's tennis court 1 is not its squash court 1."""
    sport = competition.ruleset.scoring.sport
    game = competition.discipline_id if sport == Scoring.sport else sport
    return court and f"{game} {name_key(court).removeprefix(f'{surface_of(competition).key} ')}"


def rounds_and_courts(matches: Sequence[Listed]) -> dict[int, dict[str, Any]]:
    """Each match's `round`, `court` and `scheduled_for`, as the API and webhooks give them."""
    found = {each.event.pk: dict.fromkeys(("round", "court", "scheduled_for")) for each in matches}
    # A ladder's results had no draw and no date, so listing them takes no further query.
    for batch in batches(
        [each.event.pk for each in matches if each.event.is_scheduled or not each.competition.is_rated]
    ):
        for pk, court, starts_at in _courts_and_times(batch):
            found[pk] |= {"court": court or None, "scheduled_for": starts_at}
    for competition in {each.competition for each in matches if not each.competition.is_rated}:
        theirs = [each.event for each in matches if each.competition == competition]
        for pk, number in kind_of(competition).rounds_of(competition, theirs).items():
            found[pk]["round"] = number
    return found


@prepared
def _courts_and_times(ids: Sequence[int]) -> QuerySet[Match, Any]:
    return with_plans(Match.objects.filter(pk__in=ids)).values_list("pk", "court", "starts_at")
