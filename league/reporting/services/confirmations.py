"""How a reported result becomes final or disputed without staff. Each service checks who is asking."""

import logging
from collections.abc import Collection
from copy import copy
from datetime import datetime, timedelta
from typing import Any

from django.contrib.auth.models import User
from django.utils import timezone
from django.utils.translation import gettext as _

from league.core import hooks
from league.core.models import Competition, Event, Match
from league.core.models.event import Transition
from league.core.queries.permissions import Visitor
from league.core.services import audit
from league.core.services.locks import locked
from league.core.services.matches import Result, edit_match
from league.core.services.validation import clean_reason
from league.infra.db import instances
from league.infra.deadlines import give_way
from league.infra.rate_limits import Limit
from league.reporting.models import Confirmation, Dispute, Notice, Report
from league.reporting.queries.reports import Case, case_of, confirmations_of
from league.reporting.rules import HAS_TIMER, is_agreed
from league.reporting.services.notices import tell_players, tell_staff
from ratings.errors import NotAllowed, Outdated, Refused

logger = logging.getLogger(__name__)

ACTIONS = Limit("reporting", 240, 60 * 60)
"""A player's reports, edits, withdrawals, confirmations and objections together."""


def confirm_result(match: Match, user: User, version: int) -> Match:
    """Agree for the user's side with that `version` of the report. Saying so twice does no harm."""
    ACTIONS.spend(user.pk)
    with locked(match.competition) as competition:
        case = _own_case(match, user)
        require_version(case, version)
        if case.has_confirmed and case.match.status == Event.Status.FINAL:
            return case.match
        if not case.match.can(Transition.CONFIRM):
            raise Outdated(explain_change(case, _("It is no longer waiting to be confirmed.")))
        if competition.confirmation == Competition.Confirmation.STAFF:
            raise NotAllowed(_("In this competition the organisers confirm results."))
        if not case.can_confirm:
            raise NotAllowed(_("Your side has agreed already. It is for an opponent to confirm this result."))
        audit.log(user, "report.confirmed", competition, event=case.match)
        if (match := agree(case.match, case.side_to_confirm, user)).counts:
            note_ending([match.pk], Report.Ending.CONFIRMED)
    return match


def contest_result(match: Match, user: User, reason: str) -> Match:
    """A reported result becomes disputed. A final one keeps counting until staff rule on it."""
    reason = clean_reason(reason, required=True)
    ACTIONS.spend(user.pk)
    with locked(match.competition) as competition:
        case = _own_case(match, user)
        match = case.match
        if case.own_dispute and case.own_dispute.reason == reason:
            return match
        if case.own_dispute:
            raise Outdated(_("You have contested this result already."))
        if not case.can_contest:
            raise Outdated(explain_change(case, _("It can no longer be contested. Ask an organiser if it is wrong.")))
        was = copy(match)
        match.move(Transition.CONTEST)
        match.save(update_fields=["status"])
        Dispute.objects.create(event=match, user=user, reason=reason)
        audit.log(user, "report.contested", competition, event=match, reason=reason)
        tell_staff(match, Notice.CONTESTED, user)
        hooks.matches_changed(competition, Transition.CONTEST, [(was, match)], user)
    return match


def finalise_due_reports() -> None:
    """The timer. It goes in the order of play, so that most results are rated without a recalculation."""
    due = Match.objects.filter(
        Event.pending(Event.Status.REPORTED),
        competition__confirmation__in=HAS_TIMER,
        report__due_at__lte=timezone.now(),
    )
    if matches := sorted(due.select_related("competition"), key=lambda match: (match.at, match.pk)):
        give_way()
    for match in matches:
        try:
            with locked(match.competition):
                if current := due.filter(pk=match.pk).first():
                    make_final(current, Transition.CONFIRM, None, "report.timed_out", contestable=True)
        except Refused as refusal:
            logger.warning("Match %s is left for staff: %s", match.pk, refusal)
            Report.objects.filter(pk=match.pk).update(due_at=None)


def agree(match: Match, side: int | None, actor: audit.Actor) -> Match:
    """Record a side's agreement, and make the result final if that is enough. Needs the lock."""
    with locked(match.competition) as competition:
        if side is not None:
            instances.add_if_new(Confirmation(event_id=match.pk, side=side, user=actor))
        agreeing = len(confirmations_of([match.pk]))
        if not is_agreed(competition.confirmation, len(match.sides), agreeing):
            return match
        return make_final(match, Transition.CONFIRM, actor, "report.final", contestable=agreeing < 2)


def make_final(
    match: Match, transition: Transition, actor: audit.Actor, action: str, *, contestable: bool, reason: str = ""
) -> Match:
    final = edit_match(match, unchanged(match), actor, reason, transition, action)
    until = timezone.now() + timedelta(days=final.competition.contest_days)
    Report.objects.filter(pk=match.pk).update(due_at=None, contestable_until=until if contestable else None)
    return final


def unchanged(match: Match) -> Result:
    return Result(match.sides, statistics=match.statistics or {})


def current_case(match: Event, user: Visitor, device: str = "") -> Case:
    """Read the result's current state. Hold the competition's lock, or it may change straight afterwards."""
    if case := case_of(match, user, device):
        return case
    raise Outdated(_("That match has been removed."))


def explain_change(case: Case, consequence: str) -> str:
    """Say what has happened to a result, for someone whose page still shows it as reported."""
    if case.ending == Report.Ending.WITHDRAWN:
        news = _("This result has been withdrawn.")
    elif case.match.is_void:
        news = _("This match has been voided.")
    elif case.match.status == Event.Status.DISPUTED:
        news = _("This result has been contested.")
    elif case.match.status == Event.Status.FINAL:
        news = _("This result has been confirmed.") if len(case.agreeing) > 1 else _("This result is final.")
    else:
        news = _("This match has no result yet.")
    return f"{news} {consequence}"


def require_version(case: Case, version: int) -> None:
    if case.report.version != version:
        raise Outdated(_("This result has been changed since you saw it. Please look at it again."))


def _own_case(match: Match, user: User) -> Case:
    case = current_case(match, user)
    if not case.own_sides:
        raise NotAllowed(_("Only those who played in a match can do that."))
    return case


def open_report(match: Event, actor: audit.Actor, **facts: Any) -> None:
    """Give a new match its report, and start its timer. Needs the lock."""
    instances.add(Report(event_id=match.pk, version=1, due_at=_deadline(match), **facts))
    tell_players(match, Notice.REPORTED, actor)


def ask_afresh(match: Event, actor: audit.Actor) -> None:
    """Clear the confirmations of a changed result, and start its timer again. Needs the lock."""
    report = Report.objects.filter(pk=match.pk).first() or Report(event_id=match.pk)
    report.version += 1
    report.due_at, report.ending, report.ended_at = _deadline(match), "", None
    instances.save(report)
    match.confirmations.all().delete()
    tell_players(match, Notice.REPORTED, actor)


def _deadline(match: Event) -> datetime:
    return timezone.now() + timedelta(hours=match.competition.confirm_hours)


def note_ending(match_ids: Collection[int], ending: Report.Ending) -> None:
    Report.objects.filter(pk__in=match_ids).update(ending=ending, ended_at=timezone.now())


def note_voided(matches: Collection[Event], actor: audit.Actor) -> None:
    """Voiding settles a result that was waiting or contested, from whichever page it is done. Call it beforehand."""
    contested = set(Dispute.objects.filter(event__in=[match.pk for match in matches]).values_list("event", flat=True))
    unsettled = [match for match in matches if match.status in Event.UNSETTLED or match.pk in contested]
    note_ending([match.pk for match in unsettled], Report.Ending.VOIDED)
    for match in unsettled:
        if match.pk in contested:
            tell_players(match, Notice.SETTLED, actor)
