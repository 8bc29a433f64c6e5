"""A player's inbox, and what players and organisers can say about a result."""

from collections.abc import Sequence
from typing import Any

from django.http import HttpRequest
from ninja import Query, Router

from league.core.api.auth import account
from league.core.api.bots import ActingFor
from league.core.api.lookups import visible_match
from league.core.api.schemas import NO_REASON, Explained, Input, Output, Reason
from league.core.models import Match
from league.core.queries.permissions import is_staff_of, managed_competitions
from league.core.queries.results import listed_across
from league.core.services.validation import require_staff
from league.core.services.voids import restore_matches, void_matches
from league.reporting.api.schemas import CaseOut, MatchDetail, case_summary, match_detail
from league.reporting.queries.inbox import MOST_LISTED, contested, inbox_of, needing_staff
from league.reporting.queries.reports import Case, cases
from league.reporting.services.confirmations import confirm_result, contest_result, current_case
from league.reporting.services.disputes import uphold_result, void_result
from league.reporting.services.reports import withdraw_report

router = Router(tags=["Matches"])


class Agreement(Explained):
    version: int = 1
    """The version that you saw. By default the first, so a report that has been edited is never confirmed unseen."""


FIRST_VERSION = Agreement()


class Objection(Input):
    reason: Reason


@router.post("/matches/{int:id}/confirm", response=MatchDetail)
def confirm_match(request: HttpRequest, id: int, acting: Query[ActingFor], body: Agreement = FIRST_VERSION) -> object:
    """Agree for your side. An organiser's word makes the result final, and closes any dispute."""
    match = visible_match(request, id)
    with acting.writing(request, match.competition) as user:
        if is_staff_of(user, match.competition) and not acting.is_given:
            uphold_result(match, user, body.version, body.reason)
        else:
            confirm_result(match, user, body.version)
    return match_detail(match, user)


@router.post("/matches/{int:id}/contest", response=MatchDetail)
def contest_match(request: HttpRequest, id: int, acting: Query[ActingFor], body: Objection) -> object:
    """Stop the timer, and ask the organisers to rule on a match that you played in."""
    match = visible_match(request, id)
    with acting.writing(request, match.competition) as user:
        contest_result(match, user, body.reason)
    return match_detail(match, user)


@router.post("/matches/{int:id}/withdraw", response=MatchDetail)
def withdraw_match(request: HttpRequest, id: int, acting: Query[ActingFor]) -> object:
    """Take back your own report before it is final."""
    match = visible_match(request, id)
    with acting.writing(request, match.competition) as user:
        withdraw_report(match, user)
    return match_detail(match, user)


@router.post("/matches/{int:id}/void", response=MatchDetail)
def void_match(request: HttpRequest, id: int, body: Explained = NO_REASON) -> object:
    """For organisers. The match stays visible, but no longer counts. The second time gets 409."""
    match, user = visible_match(request, id), account(request)
    require_staff(user, match.competition)
    if current_case(match, user).is_unsettled:
        void_result(match, user, body.reason)
    else:
        void_matches(match.competition, [match.pk], user, body.reason)
    return match_detail(match, user)


@router.post("/matches/{int:id}/restore", response=MatchDetail)
def restore_match(request: HttpRequest, id: int, body: Explained = NO_REASON) -> object:
    """For organisers. A void match gets back the status that it had. One that is not void gets 409."""
    match, user = visible_match(request, id), account(request)
    require_staff(user, match.competition)
    restore_matches(match.competition, [match.pk], user, body.reason)
    return match_detail(match, user)


class InboxOut(Output):
    to_confirm: list[CaseOut]
    disputed: list[CaseOut]
    waiting: list[CaseOut]
    """For an opponent, the timer or an organiser."""
    contestable: list[CaseOut]
    """Final without your side's agreement."""
    decided: list[CaseOut]
    """Ruled on by an organiser, or withdrawn, in the last week. Each has its `ending`."""
    to_settle: list[CaseOut]
    """For organisers: what is contested, and then what only they can confirm."""


@router.get("/inbox", response=InboxOut)
def get_inbox(request: HttpRequest, acting: Query[ActingFor]) -> object:
    """What waits for you. For another player, only what is in the competitions that you organise."""
    lists: dict[str, list[Case]] = inbox_of(acting.user(request))._asdict()
    managed, to_settle = managed_competitions(request.user), []
    if acting.is_given:
        own = set(managed.values_list("pk", flat=True))
        lists = {name: [case for case in found if case.match.competition_id in own] for name, found in lists.items()}
    else:
        for select in (contested, needing_staff):
            waiting = select(Match.objects.filter(competition__in=managed)).order_by("at", "pk")
            to_settle += _described(cases(waiting[:MOST_LISTED], request.user), for_staff=True)
    return {name: _described(found, for_staff=False) for name, found in lists.items()} | {"to_settle": to_settle}


def _described(found: Sequence[Case], *, for_staff: bool) -> list[dict[str, Any]]:
    matches = listed_across([case.match for case in found])
    return [case_summary(match, case, for_staff=for_staff) for match, case in zip(matches, found, strict=True)]
