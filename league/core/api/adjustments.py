from typing import Annotated, Any

from django.http import Http404, HttpRequest
from django.utils.translation import gettext as _
from ninja import Query, Router
from pydantic import Field

from league.core.api.auth import IdempotencyKey, account, once
from league.core.api.lookups import PlayerRef, find_entrants, managed_competition
from league.core.api.schemas import NO_REASON, WHOLE, Explained, Input, Moment, Output, Page, Paging, Reason, Time
from league.core.models import Adjustment, Event
from league.core.queries.permissions import managed_competitions
from league.core.services.adjustments import MAX_AMOUNT, adjust_rating, withdraw_adjustment

router = Router(tags=["Adjustments"])


class AdjustmentIn(Input):
    player: PlayerRef
    amount: Annotated[int, Field(ge=-MAX_AMOUNT, le=MAX_AMOUNT), WHOLE]
    reason: Reason
    at: Moment | None = None


class AdjustmentOut(Output):
    id: int
    player_id: int
    amount: int
    reason: str
    at: Time
    status: str


@router.get("/competitions/{slug:slug}/adjustments", response=Page[AdjustmentOut], url_name="adjustments")
def list_adjustments(request: HttpRequest, slug: str, paging: Query[Paging]) -> object:
    """For organisers, the newest first."""
    found = Adjustment.objects.filter(competition=managed_competition(request, slug))
    # Repeating the condition of the `event_not_match` index is what lets SQLite use it.
    return paging.page(found.exclude(kind=Event.Kind.MATCH).order_by("-at", "-pk"), _described)


@router.post("/competitions/{slug:slug}/adjustments", response={201: AdjustmentOut}, url_name="adjustments")
def add_adjustment(request: HttpRequest, slug: str, body: AdjustmentIn, key: IdempotencyKey = None) -> object:
    """For organisers: add points to a rating, or take them."""
    competition = managed_competition(request, slug)

    def adjust() -> Event:
        [player] = find_entrants(request, competition, [body.player])
        return adjust_rating(competition, player, body.amount, body.reason, account(request), body.at)

    return _described(once(request, key, adjust))


@router.post("/adjustments/{int:id}/void", response=AdjustmentOut)
def void_adjustment(request: HttpRequest, id: int, body: Explained = NO_REASON) -> object:
    """For organisers. The second time gets 409."""
    adjustment = Adjustment.objects.filter(pk=id, competition__in=managed_competitions(request.user)).first()
    if adjustment is None:
        raise Http404(_("Your competitions have no such adjustment."))
    withdraw_adjustment(adjustment, account(request), body.reason)
    adjustment.refresh_from_db()
    return _described(adjustment)


def _described(adjustment: Event) -> dict[str, Any]:
    return vars(adjustment) | {"player_id": adjustment.player_ids[0]}
