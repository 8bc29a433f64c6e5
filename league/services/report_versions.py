"""Apart from the other reporting services because editing and voiding, which they call, call this."""

from collections.abc import Collection
from datetime import timedelta

from django.utils import timezone

from league.models import Dispute, Event, Notice, Report
from league.services import audit
from league.services.notices import tell_players


def ask_afresh(match: Event, actor: audit.Actor) -> None:
    """An unsettled result is new or has changed: nobody has agreed to it, and its timer starts. Needs the lock."""
    report, _is_new = Report.objects.get_or_create(event_id=match.pk)
    report.version += 1
    report.due_at = timezone.now() + timedelta(hours=match.competition.confirm_hours)
    report.ending, report.ended_at = "", None
    report.save()
    match.confirmations.all().delete()
    tell_players(match, Notice.Kind.REPORTED, actor)


def note_ending(match_ids: Collection[int], ending: Report.Ending) -> None:
    Report.objects.filter(pk__in=match_ids).update(ending=ending, ended_at=timezone.now())


def note_voided(matches: Collection[Event], actor: audit.Actor) -> None:
    """Voiding settles a result that was waiting or contested, from whichever page it is done. Call it beforehand."""
    contested = set(Dispute.objects.filter(event__in=[match.pk for match in matches]).values_list("event", flat=True))
    unsettled = [match for match in matches if match.status in Event.UNSETTLED or match.pk in contested]
    note_ending([match.pk for match in unsettled], Report.Ending.VOIDED)
    for match in unsettled:
        if match.pk in contested:
            tell_players(match, Notice.Kind.SETTLED, actor)
