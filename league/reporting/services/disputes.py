"""Staff ruling on a reported or contested result. Each service checks who is asking."""

from collections.abc import Iterator, Mapping
from contextlib import contextmanager

from django.contrib.auth.models import User
from django.utils.translation import gettext as _

from league.core.models import Competition, Event, Match
from league.core.models.event import Transition
from league.core.queries.previews import Change
from league.core.services import audit
from league.core.services.locks import locked
from league.core.services.matches import Result, edit_match, propose_edit, reloaded
from league.core.services.validation import clean_reason, require_staff
from league.core.services.voids import void_matches
from league.reporting.models import Notice, Report
from league.reporting.queries.reports import Case, cases
from league.reporting.services.confirmations import current_case, make_final, note_ending, require_version, unchanged
from league.reporting.services.notices import tell_players
from ratings.errors import Outdated


def propose_as_final(match: Match, result: Result | None = None) -> Change:
    """The match as final, either as it was reported or corrected to `result`."""
    return propose_edit(match, result or unchanged(match), Transition.SETTLE)


def propose_upholding_all(competition: Competition, versions: Mapping[int, int], user: User) -> Change:
    changes = [propose_as_final(match) for match in _as_shown(competition, versions, user)]
    if not changes:
        raise Outdated(_("Those results have all been settled or changed since."))
    return Change(competition, [event for each in changes for event in each.events])


def uphold_result(match: Match, user: User, version: int, reason: str = "") -> Match:
    """Confirm that `version` of the report. If it counts already, this works in a finished season too."""
    with _settling(match, user, Report.Ending.UPHELD) as case:
        require_version(case, version)
        if not case.match.counts:
            return make_final(case.match, Transition.SETTLE, user, "report.upheld", contestable=False, reason=reason)
        audit.log(user, "report.upheld", match.competition, event=match, reason=clean_reason(reason))
        return case.match


def uphold_all(competition: Competition, versions: Mapping[int, int], user: User) -> int:
    """Confirm reports, given their versions by match. Any that was edited, contested or settled since is skipped."""
    require_staff(user, competition)
    with locked(competition):
        as_shown = _as_shown(competition, versions, user)
        for match in as_shown:
            uphold_result(match, user, versions[match.pk])
    return len(as_shown)


def correct_result(match: Match, result: Result, user: User, reason: str = "") -> Match:
    with _settling(match, user, Report.Ending.CORRECTED):
        return edit_match(match, result, user, reason, Transition.SETTLE)


def void_result(match: Match, user: User, reason: str = "") -> Match:
    with _settling(match, user, Report.Ending.VOIDED):
        void_matches(match.competition, [match.pk], user, reason)
        return reloaded(match)


def unsettled_case(match: Match, user: User) -> Case:
    case = current_case(match, user)
    if not case.is_unsettled:
        raise Outdated(_("Match %(id)s has been settled already.") % {"id": match.pk})
    return case


def _as_shown(competition: Competition, versions: Mapping[int, int], user: User) -> list[Match]:
    reported = Match.objects.filter(Event.pending(Event.Status.REPORTED), competition=competition, pk__in=versions)
    waiting = cases(reported.order_by("at", "pk"), user, selves=())
    return [case.match for case in waiting if case.report.version == versions[case.match.pk]]


@contextmanager
def _settling(match: Match, user: User, ending: Report.Ending) -> Iterator[Case]:
    """Wrap an organiser's ruling, which closes every objection and cannot be contested."""
    require_staff(user, match.competition)
    with locked(match.competition):
        case = unsettled_case(match, user)
        yield case
        if case.disputes:
            tell_players(case.match, Notice.SETTLED, user)
        is_routine = ending == Report.Ending.UPHELD and not case.disputes
        note_ending([match.pk], Report.Ending.CONFIRMED if is_routine else ending)
        match.disputes.all().delete()
        Report.objects.filter(pk=match.pk).update(due_at=None, contestable_until=None)
