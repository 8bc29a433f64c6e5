"""A box league's boxes: those that the next period would have, and changing this period's."""

from typing import Annotated

from django.http import HttpRequest
from ninja import Router
from pydantic import Field

from league.core.api.auth import IdempotencyKey, account, unless_repeated
from league.core.api.lookups import PlayerRef, find_entrants, managed_competition
from league.core.api.schemas import WHOLE, Input, Named, Output, Page
from league.core.services.seasons import require_no_successor
from league.tournaments.queries.boxes import NextBoxes, box_drift_of
from league.tournaments.rules.formats import MAX_ENTRANTS
from league.tournaments.services import boxes

router = Router(tags=["Boxes"])


class BoxShiftOut(Output):
    player: Named
    was: int | None
    box: int | None
    """Null if they are in none."""


class BoxMoveOut(BoxShiftOut):
    place: int | None
    reason: str
    """up, down, stays, evened, new, new_by_rating, inactive, withdrew or retired."""


class BoxMoveIn(Input):
    player: PlayerRef
    box: Annotated[int, Field(ge=1, le=MAX_ENTRANTS), WHOLE] | None
    """Null takes them out."""


class BoxMovesIn(Input):
    moves: list[BoxMoveIn] = Field(min_length=1, max_length=MAX_ENTRANTS)


@router.get("/competitions/{slug:slug}/boxes/next", response=Page[BoxMoveOut])
def preview_next_boxes(request: HttpRequest, slug: str) -> object:
    """For organisers: where everyone would be if the next season started now, and why."""
    competition = managed_competition(request, slug)
    boxes.require_boxes(competition)
    require_no_successor(competition)
    items = [each._asdict() for each in NextBoxes(competition).moves()]
    return {"items": items, "count": len(items)}


@router.get("/competitions/{slug:slug}/boxes/moves", response=Page[BoxShiftOut], url_name="box-moves")
def list_due_moves(request: HttpRequest, slug: str) -> object:
    """For organisers: the moves that corrections to the last period call for."""
    competition = managed_competition(request, slug)
    boxes.require_boxes(competition)
    drift = box_drift_of(competition)
    items = [each._asdict() for each in drift.shifts] if drift else []
    return {"items": items, "count": len(items)}


@router.post("/competitions/{slug:slug}/boxes/moves", response={204: None}, url_name="box-moves")
def move_between_boxes(request: HttpRequest, slug: str, body: BoxMovesIn, key: IdempotencyKey = None) -> None:
    """Put entrants in other boxes, with new fixtures. None of them may have a result in this period."""
    competition = managed_competition(request, slug)

    def move() -> None:
        players = find_entrants(request, competition, [each.player for each in body.moves])
        changes = {player.pk: each.box and each.box - 1 for player, each in zip(players, body.moves, strict=True)}
        boxes.move_entrants(competition, changes, account(request))

    unless_repeated(request, key, move)
