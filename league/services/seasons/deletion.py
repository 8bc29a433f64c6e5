"""Deleting a competition in which nobody has played, such as a season that was started by mistake."""

from django.db import transaction
from django.utils.translation import gettext as _

from league.models import Competition, LedgerRow, Match, Participant
from league.services import audit
from league.services.locking import locked, require_unfinished
from league.services.seasons.succession import hand_back
from league.services.tournaments.stages import refresh_other_stages
from ratings.errors import Refused


def can_delete(competition: Competition) -> bool:
    """Void matches count, since they can be restored."""
    return not (competition.is_finished or Match.objects.filter(competition=competition).exists())


def require_deletable(competition: Competition) -> None:
    require_unfinished(competition)
    if not can_delete(competition):
        raise Refused(_("%(name)s has matches, so it can be finished but not deleted.") % {"name": competition})


@transaction.atomic
def delete_competition(competition: Competition, actor: audit.Actor) -> None:
    # Whoever locks two seasons takes the earlier first.
    last = Competition.objects.select_for_update(no_key=True).filter(pk=competition.predecessor_id or 0).first()
    with locked(competition) as competition:
        require_deletable(competition)
        LedgerRow.objects.filter(event__competition=competition).delete()
        Participant.objects.filter(event__competition=competition).delete()
        if last:
            hand_back(competition, last)
        audit.log(actor, "competition.deleted", before={"slug": competition.slug, "name": competition.name})
    refresh_other_stages(competition)
    competition.delete()
