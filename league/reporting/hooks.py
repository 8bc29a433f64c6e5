"""What reporting adds to the core and to tournaments."""

from collections import Counter
from collections.abc import Sequence
from datetime import timedelta

from django.contrib.auth.models import User
from django.db.models import Func, Q, Subquery
from django.db.models.expressions import Combinable
from django.urls import reverse
from django.utils import timezone
from django.utils.translation import gettext as _
from django.utils.translation import ngettext

from league.core import hooks
from league.core.models import Competition, Event, Match
from league.core.models.event import Transition
from league.core.queries.permissions import selves_query
from league.core.queries.plans import Errand
from league.core.services.audit import Actor
from league.reporting.models import Report
from league.reporting.queries.inbox import contested, to_confirm
from league.reporting.services.confirmations import ask_afresh, note_voided
from league.reporting.services.disputes import uphold_all
from league.tournaments.services import fixtures

fixtures.confirm_reports.register(uphold_all)


@fixtures.report_versions.register
def report_versions(ids: Sequence[int]) -> dict[int, int]:
    return dict(Report.objects.filter(pk__in=ids).values_list("pk", "version"))


@hooks.matches_changed.register
def follow_reports(competition: Competition, transition: Transition, changes: hooks.MatchChanges, actor: Actor) -> None:
    """Voiding ends a report, a forfeit can be contested, and a result that is still unsettled must be agreed afresh."""
    stored = [(was, match) for was, match in changes if was]
    if transition == Transition.VOID:
        note_voided([was for was, _match in stored], actor)
    for _was, match in stored:
        if transition == Transition.FORFEIT:
            until = timezone.now() + timedelta(days=competition.contest_days)
            Report.objects.update_or_create(event_id=match.pk, defaults={"contestable_until": until})
        elif match.status == Event.Status.REPORTED or (transition == Transition.CORRECT and not match.counts):
            ask_afresh(match, actor)


@hooks.is_contested.register
def has_disputes(match: Match) -> bool:
    return match.disputes.exists()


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


@hooks.header_facts.register
def count_to_confirm(user: User) -> dict[str, Combinable | Q]:
    return {"to_confirm": Subquery(to_confirm(user, selves_query(user)).values_list(Func("pk", function="COUNT")))}


@hooks.errands_of.register
def results_to_confirm(user: User | None, selves: Sequence[int], among: Sequence[int]) -> list[Errand]:
    asked = to_confirm(user, selves).filter(competition__in=among).select_related("competition") if user else []
    errands = []
    for competition, count in Counter(each.competition for each in asked).items():
        text = ngettext("%(count)s result to confirm", "%(count)s results to confirm", count) % {"count": count}
        errands.append(Errand("confirm_result", competition, text, _("Check"), reverse("inbox")))
    return errands
