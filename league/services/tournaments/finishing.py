from django.utils.translation import gettext as _

from league.models import Competition, FinalPlace
from league.queries.tournaments.placings import Placings
from league.queries.tournaments.state import Tournament
from league.rules.formats import MAX_ENTRANTS
from league.services import audit
from league.services.tournaments.field import set_field


def unfinished_business(competition: Competition) -> list[str]:
    """A table stands whatever is left unplayed, but a bracket has places only once it is played out."""
    tournament = Tournament(competition)
    if tournament.is_bracket and tournament.is_drawn and not tournament.knockout.bracket.finished:
        return [_("The bracket still has matches to play. Enter their results, or forfeits.")]
    return []


def inherit_field(successor: Competition, last: Competition, actor: audit.Actor) -> None:
    """A season that needs a draw starts with the last one's field, seeded by how they finished."""
    if successor.ruleset.needs_a_draw and successor.ruleset.is_same_kind(last.ruleset):
        rows = [row for row in Placings(Tournament(last)) if not (row.line.withdrawn or row.player.retired)]
        rows.sort(key=lambda row: row.rank or MAX_ENTRANTS)
        set_field(successor, [row.player.pk for row in rows[:MAX_ENTRANTS]], actor)


def archive_places(competition: Competition) -> None:
    FinalPlace.objects.bulk_create(
        FinalPlace(competition=competition, player=row.player, rank=row.rank)
        for row in Placings(Tournament(competition))
    )
