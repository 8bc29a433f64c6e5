"""What players and organisers can say about a result."""

from django.http import HttpRequest
from ninja import Query, Router

from league.api.acting import ActingFor
from league.api.auth import account
from league.api.finding import visible_match
from league.api.match_shapes import MatchDetail, match_detail
from league.api.shapes import NO_REASON, Explained, Input, Reason
from league.queries.reporters import is_staff_of
from league.services.confirming import confirm_result, contest_result, current_case, require_staff
from league.services.reporting import withdraw_report
from league.services.settling import uphold_result, void_result
from league.services.voiding import restore_matches, void_matches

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
