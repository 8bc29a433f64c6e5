from collections.abc import Collection
from typing import Literal

from django.http import HttpRequest
from django.utils.translation import gettext as _
from ninja import Field, Query, Router

from league.core.api.auth import IdempotencyKey, once
from league.core.api.bots import ActingFor
from league.core.api.lookups import visible_competition, visible_match, visible_player
from league.core.api.match_schemas import HistoryPage, HistoryPaging, MatchOut, match_summary
from league.core.api.results import CorrectionIn, ResultIn
from league.core.api.schemas import Id
from league.core.models import Event
from league.core.queries.match_lists import EventList
from league.core.queries.permissions import is_staff_of
from league.core.queries.results import PLAYED
from league.core.services.matches import edit_match
from league.infra.errors import Outdated
from league.reporting.api.schemas import MatchDetail, match_detail
from league.reporting.queries.reporters import Reporter
from league.reporting.services.confirmations import current_case
from league.reporting.services.disputes import correct_result
from league.reporting.services.reports import amend_report, report_result

router = Router(tags=["Matches"])


class MatchSearch(HistoryPaging):
    status: Literal["scheduled", "reported", "disputed", "final", "void"] | None = Field(
        None, description="By default, all but the scheduled."
    )
    player_id: Id | None = None

    @property
    def statuses(self) -> Collection[str]:
        if self.status == "void":
            return [Event.Status.VOID, Event.Status.REVERSED]
        return [self.status] if self.status else PLAYED


@router.get("/competitions/{slug:slug}/matches", response=HistoryPage[MatchOut], url_name="matches")
def list_matches(request: HttpRequest, slug: str, search: Query[MatchSearch]) -> object:
    """The newest first."""
    competition = visible_competition(request, slug)
    player = visible_player(request, search.player_id) if search.player_id else None
    return search.history(EventList(competition, search.statuses, player), match_summary)


@router.get("/matches/{int:id}", response=MatchDetail, url_name="match")
def get_match(request: HttpRequest, id: int, acting: Query[ActingFor]) -> object:
    """With each player's change, the working behind it, and how the match has been corrected."""
    match = visible_match(request, id)
    user = acting.user(request, match.competition) if acting.is_given else request.user
    return match_detail(match, user)


@router.post("/competitions/{slug:slug}/matches", response={201: MatchDetail}, url_name="matches")
def report_match(
    request: HttpRequest, slug: str, body: ResultIn, acting: Query[ActingFor], key: IdempotencyKey = None
) -> object:
    """From an organiser it is final at once. From a player it is confirmed as the competition's rules say."""
    competition = visible_competition(request, slug)

    def report() -> Event:
        with acting.writing(request, competition) as user:
            return report_result(competition, body.result(request, competition), Reporter(user))

    return match_detail(once(request, key, report), acting.user(request, competition))


@router.put("/matches/{int:id}", response=MatchDetail, url_name="match")
def edit_result(request: HttpRequest, id: int, body: CorrectionIn, acting: Query[ActingFor]) -> object:
    """Edit your own report, which drops its confirmations. Organisers can correct any match, which settles it.

    Without `played_at` or `outcome`, those stay as they were.
    """
    match = visible_match(request, id)
    with acting.writing(request, match.competition) as user:
        result = body.result(request, match.competition)
        if match.status == Event.Status.SCHEDULED:
            raise Outdated(_("This match has no result yet. Report one first."))
        if not is_staff_of(user, match.competition):
            amend_report(match, result, Reporter(user))
        elif current_case(match, user).is_unsettled:
            correct_result(match, result, user, body.reason)
        else:
            edit_match(match, result, user, body.reason)
    return match_detail(match, user)


@router.post("/matches/{int:id}/report", response=MatchDetail)
def report_scheduled_match(
    request: HttpRequest, id: int, body: ResultIn, acting: Query[ActingFor], key: IdempotencyKey = None
) -> object:
    match = visible_match(request, id)

    def report() -> Event:
        with acting.writing(request, match.competition) as user:
            return report_result(match.competition, body.result(request, match.competition), Reporter(user), match)

    return match_detail(once(request, key, report), acting.user(request, match.competition))
