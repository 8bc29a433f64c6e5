from collections.abc import Callable, Collection
from typing import Any, Generic, Literal

from django.http import HttpRequest
from django.utils.translation import gettext as _
from ninja import Field, Query, Router

from league.api.acting import ActingFor
from league.api.finding import visible_competition, visible_match, visible_player
from league.api.idempotency import IdempotencyKey, once
from league.api.match_shapes import MatchDetail, MatchOut, match_detail, match_summary
from league.api.results import CorrectionIn, ResultIn
from league.api.shapes import Day, Id, Page, Paging, T
from league.models import Event
from league.queries.match_lists import EventList
from league.queries.reporters import Reporter, is_staff_of
from league.queries.results import PLAYED, Listed
from league.services.confirming import current_case
from league.services.errors import Outdated
from league.services.matches import edit_match
from league.services.reporting import amend_report, report_result
from league.services.settling import correct_result
from ratings.errors import Refused

router = Router(tags=["Matches"])


class HistoryPage(Page[T], Generic[T]):
    next_before: int | None
    """Send this as `before` for the next page. Unlike an offset, it is as quick at any depth."""


class HistoryPaging(Paging):
    """`before` and `until` choose where a page starts, and leave `count` as it is."""

    before: Id | None = Field(None, description="Start after this match, in place of `until`.")
    until: Day | None = Field(None, description="Start at the end of this day.")

    def history(self, events: EventList, describe: Callable[[Listed], object]) -> dict[str, Any]:
        if self.before and not events.competition.events.filter(pk=self.before).exists():
            raise Refused(_("before: This competition has no such match."))
        items, following = events.page(self.offset, self.limit, self.before, self.until)
        return {"items": list(map(describe, items)), "count": events.count(), "next_before": following}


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
