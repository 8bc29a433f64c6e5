"""Reporting a result, and editing or withdrawing one's own report. Each service checks who is asking."""

from collections.abc import Collection
from dataclasses import replace
from typing import Any

from django.contrib.auth.models import User
from django.utils import timezone
from django.utils.translation import gettext as _
from django.utils.translation import gettext_noop

from league.core.models import Competition, Event, Match
from league.core.models.competition import new_token
from league.core.models.event import Transition
from league.core.queries.calendar import default_time
from league.core.queries.permissions import Visitor
from league.core.queries.previews import Change
from league.core.rules.results import LONGEST_BACKDATING
from league.core.services import audit
from league.core.services.fixtures import as_scheduled, fixture_for, keeping_known, schedule_again
from league.core.services.locks import locked, require_open
from league.core.services.matches import Result, edit_match, propose_edit, propose_match, record_match, reloaded
from league.core.services.validation import check_time, require_staff
from league.core.services.voids import void_matches
from league.infra.deadlines import arrived_at
from league.infra.rate_limits import Limit
from league.infra.text import Phrase
from league.queues.queries.permissions import match_in_play
from league.queues.services.endings import settle
from league.reporting.models import Notice, Report
from league.reporting.queries.reporters import Reporter, check_may_play, sides_of
from league.reporting.queries.reports import Case, twins_of
from league.reporting.services.confirmations import (
    ACTIONS,
    agree,
    current_case,
    explain_change,
    note_ending,
    open_report,
)
from league.reporting.services.disputes import propose_as_final
from league.reporting.services.notices import tell_players, tell_staff
from ratings.errors import NotAllowed, Outdated, Refused
from ratings.events import players_of

LINK_REPORTS = Limit("link reports", 120, 60 * 60)


class ReportedAlready(Outdated):
    def __init__(self, twin: Match) -> None:
        message = _(
            "Somebody else has just reported this result, as match %(id)s. "
            "If you mean another match, report it from that match's own address."
        )
        super().__init__(message % {"id": twin.pk})


def fixture_meant(competition: Competition, result: Result, reporter: Reporter) -> Match | None:
    """The scheduled match that a report would settle if it named none. For players, it may be their queue's."""
    if result.fixture:
        return Match.objects.filter(pk=result.fixture, competition=competition).first()
    if not competition.is_rated:
        return fixture_for(competition, result.sides)
    return None if reporter.runs(competition) else match_in_play(competition, result.sides, result.played_at)


def propose_report(
    competition: Competition, result: Result, reporter: Reporter, scheduled: Match | None = None
) -> Change:
    scheduled = scheduled or fixture_meant(competition, result, reporter)
    result = _checked(competition, result, reporter, scheduled)
    return propose_edit(scheduled, result) if scheduled else propose_match(competition, result)


def report_result(
    competition: Competition,
    result: Result,
    reporter: Reporter,
    scheduled: Match | None = None,
    besides: Collection[int] | None = None,
) -> Match:
    """A new match, or the result of a `scheduled` one. From staff it is final at once.

    A form gives `besides`: the matches with the same result that its sender was asked about. Any other is refused.
    """
    actor, is_staff = reporter.account, reporter.runs(competition)
    if reporter.holds_link_to(competition):
        LINK_REPORTS.spend(reporter.link_token)
    elif actor and not is_staff:
        ACTIONS.spend(actor.pk)
    with locked(competition) as competition:
        is_named = bool(scheduled or result.fixture)
        scheduled = reloaded(scheduled) if scheduled else fixture_meant(competition, result, reporter)
        checked = _checked(competition, result, reporter, scheduled)
        # Nobody was asked, and an opponent's copy of the last result must not settle the pair's next fixture.
        if besides is None and scheduled and not (is_named or is_staff or competition.is_rated):
            besides = ()
        if besides is not None:
            _require_no_twin(competition, result, reporter, besides)
        if scheduled:
            transition = Transition.RECORD if is_staff else Transition.REPORT
            match = edit_match(scheduled, checked, actor, transition=transition, action="report.made")
            for lobby in match.lobbies.all():
                settle(lobby)
        else:
            match = record_match(competition, checked, actor, Event.Status.FINAL if is_staff else Event.Status.REPORTED)
        if is_staff:
            return match
        sent: dict[str, Any] = {
            "reporter": actor,
            "by_link": bool(reporter.link_token),
            "device": reporter.device,
            "sent_at": timezone.now(),
        }
        if scheduled:
            Report.objects.filter(pk=match.pk).update(
                **sent, scheduled_at=scheduled.at, scheduled_sides=scheduled.sides
            )
        else:
            open_report(match, actor, **sent)
        return _vouch(match, reporter)


def propose_amendment(match: Match, result: Result, reporter: Reporter) -> Change:
    return propose_as_final(match, _checked_amendment(match, result, reporter))


def amend_report(match: Match, result: Result, reporter: Reporter) -> Match:
    ACTIONS.spend(reporter.user.pk)
    with locked(match.competition):
        return _vouch(edit_match(match, _checked_amendment(match, result, reporter), reporter.account), reporter)


def withdraw_report(match: Match, user: Visitor, device: str = "") -> Match:
    """The match becomes void or, if it was scheduled, is scheduled again. Its other players are told."""
    actor = Reporter(user).account
    ACTIONS.spend(actor.pk if actor else device)
    with locked(match.competition) as competition:
        require_open(competition)
        case = current_case(match, user, device)
        require_withdrawable(case)
        was, report = case.match, case.report
        if case.disputes:
            tell_staff(was, Notice.WITHDRAWN, actor)
        was.confirmations.all().delete()
        was.disputes.all().delete()
        if report.scheduled_at and was.can(Transition.WITHDRAW):
            schedule_again(competition, was, report.scheduled_at, report.scheduled_sides, actor)
        else:
            void_matches(competition, [was.pk], actor, Phrase(gettext_noop("Withdrawn by the player who reported it.")))
        match = reloaded(was)
        note_ending([match.pk], Report.Ending.WITHDRAWN)
        tell_players(match, Notice.WITHDRAWN, actor)
        audit.log(
            actor, "report.withdrawn", competition, event=match, before=audit.facts(was), after=audit.facts(match)
        )
    return match


def require_withdrawable(case: Case) -> None:
    if not case.is_own_report:
        raise NotAllowed(_("Only whoever reported a result can withdraw it, and only until it is final."))
    if not case.can_withdraw:
        raise NotAllowed(explain_change(case, _("It can no longer be withdrawn.")))


def require_amendable(case: Case) -> None:
    if case.is_own_report and case.match.status != Event.Status.REPORTED:
        raise NotAllowed(explain_change(case, _("You can no longer edit it.")))
    if not case.can_amend:
        raise NotAllowed(_("Only the player who reported a result can edit it, until it is final or contested."))


def replace_reporting_link(competition: Competition, user: User) -> None:
    _set_link(competition, user, new_token(), "reporting_link.replaced")


def revoke_reporting_link(competition: Competition, user: User) -> None:
    _set_link(competition, user, "", "reporting_link.revoked")


def _set_link(competition: Competition, user: User, token: str, action: str) -> None:
    require_staff(user, competition)
    with locked(competition) as competition:
        competition.report_token = token
        audit.log(user, action, competition)


def _checked(competition: Competition, result: Result, reporter: Reporter, scheduled: Match | None) -> Result:
    if not reporter.may_report_in(competition):
        raise NotAllowed(_("To report a result here you need an organiser's invitation to play."))
    if scheduled:
        if scheduled.competition_id != competition.pk or not scheduled.can(Transition.REPORT):
            raise Outdated(_("This match is no longer waiting for a result."))
        result = replace(result, sides=as_scheduled(scheduled.sides, result.sides))
    elif not (competition.ruleset.takes_free_reports or reporter.runs(competition)):
        raise Refused(_("These sides have no match waiting for a result. Only an organiser can record another."))
    _check_claims(competition, result, reporter)
    # A queue let them all in, and a sanction during the match must not cost the others their result.
    if not (scheduled and scheduled.lobbies.exists()):
        _check_sanctions(competition, result, reporter)
    return result


def _require_no_twin(competition: Competition, result: Result, reporter: Reporter, besides: Collection[int]) -> None:
    for twin in twins_of(competition, result.sides, result.played_at, reporter):
        if twin.pk not in besides:
            raise ReportedAlready(twin)


def _checked_amendment(match: Match, result: Result, reporter: Reporter) -> Result:
    case = current_case(match, reporter.user)
    require_amendable(case)
    if case.report.scheduled_sides:
        result = replace(result, sides=as_scheduled(case.match.sides, result.sides))
        result = replace(result, statistics=keeping_known(case.match.statistics, result.statistics))
    if result.played_at == case.match.at:
        result = replace(result, played_at=None)
    _check_claims(match.competition, result, reporter)
    if not case.report.scheduled_sides:
        _check_sanctions(match.competition, result, reporter)
    return result


def _check_claims(competition: Competition, result: Result, reporter: Reporter) -> None:
    """Check who is named in a report. A player hidden from the reporter is treated as if they did not exist."""
    named = set(players_of(result.sides))
    if reporter.known_among(competition, named) != named:
        raise Refused(_("One of these names is not on the roster."))
    if reporter.runs(competition):
        return
    if not reporter.holds_link_to(competition) and not sides_of(reporter.selves, result.sides):
        raise NotAllowed(_("You can only report a match that you played in."))
    if result.played_at and result.played_at < arrived_at() - LONGEST_BACKDATING:
        message = _("That was more than %(hours)d hours ago. Ask an organiser to enter it.")
        raise Refused(message % {"hours": LONGEST_BACKDATING.total_seconds() / 3600})


def _vouch(match: Match, reporter: Reporter) -> Match:
    own = sides_of(reporter.selves, match.sides)
    return agree(match, own[0] if own else None, reporter.account)


def _check_sanctions(competition: Competition, result: Result, reporter: Reporter) -> None:
    if result.played_at:
        check_time(competition, result.played_at)
    played_at = result.played_at or default_time(competition)
    check_may_play(competition, players_of(result.sides), played_at, reporter)
