"""What reporting adds to the core and to tournaments."""

from collections.abc import Sequence

from django.utils.translation import ngettext

from league.core import hooks
from league.core.models import Competition, Event, Match
from league.core.services.audit import Actor
from league.reporting.models import Report
from league.reporting.queries.inbox import contested
from league.reporting.services.disputes import uphold_all
from league.reporting.services.notices import ask_afresh, note_voided
from league.tournaments.services import fixtures

fixtures.confirm_reports.register(uphold_all)


@fixtures.report_versions.register
def report_versions(ids: Sequence[int]) -> dict[int, int]:
    return dict(Report.objects.filter(pk__in=ids).values_list("pk", "version"))


@hooks.matches_changed.register
def follow_reports(competition: Competition, changes: Sequence[tuple[Match | None, Match]], actor: Actor) -> None:
    """Voiding a result ends its report. An unsettled result that is changed or restored must be agreed again."""
    if voided := [was for was, match in changes if was and match.is_void]:
        note_voided(voided, actor)
    for was, match in changes:
        if was and (match.status == Event.Status.REPORTED or was.status == match.status == Event.Status.DISPUTED):
            ask_afresh(match, actor)


@hooks.obstacles_to_finishing.register
def unsettled_results(competition: Competition, *, hands_on: bool) -> list[str]:
    count = competition.events.filter(Event.pending(*Event.UNSETTLED)).count()
    # Filtered by competition, SQLite would scan its history rather than the few disputes.
    disputed_in = contested(Match.objects.filter(status=Event.Status.FINAL)).values_list("competition", flat=True)
    count += list(disputed_in).count(competition.pk)
    message = ngettext(
        "%(count)s result is still reported or disputed.", "%(count)s results are still reported or disputed.", count
    )
    return [message % {"count": count}] if count else []
