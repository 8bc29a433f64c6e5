"""Apart from the other reporting services because `edit_match`, which they call, calls this."""

from datetime import timedelta

from django.utils import timezone

from league.models import Event, Notice, Report
from league.services import audit
from league.services.notices import tell_players


def ask_afresh(match: Event, actor: audit.Actor) -> None:
    """An unsettled result is new or has changed: nobody has agreed to it, and its timer starts. Needs the lock."""
    report, _is_new = Report.objects.get_or_create(event_id=match.pk)
    report.version += 1
    report.due_at = timezone.now() + timedelta(hours=match.competition.confirm_hours)
    report.save()
    match.confirmations.all().delete()
    tell_players(match, Notice.Kind.REPORTED, actor)
