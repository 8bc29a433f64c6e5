from typing import Any

import msgspec
from django.conf import settings
from django.http import HttpRequest, HttpResponse
from ninja import Field, Query, Router
from ninja.decorators import decorate_view
from ninja.errors import HttpError
from pydantic import ConfigDict

from league.core.api.auth import may_read_public
from league.core.api.lookups import Name, visible_competition
from league.core.api.schemas import Day, Output, Page, Paging, PictureUrl
from league.core.models import Competition
from league.core.queries.competitions import cached_by_revision
from league.core.queries.pages import public_key
from league.core.queries.rows import Row
from league.core.queries.standings import standings_of, standings_on
from league.infra.cache import kept_by
from ratings.errors import Refused

router = Router(tags=["Competitions"])

JSON = "application/json"


class StandingOut(Output):
    """The columns of the `standings` command. A ladder has `rating`; a league has `points`, and more.

    Under the Skill system, `deviation` is the 60 of “1240 ± 60”.
    """

    model_config = ConfigDict(extra="allow")

    id: int
    rank: int | None
    name: str
    picture_url: PictureUrl
    played: int
    won: int
    drawn: int
    lost: int
    movement: int | str | None
    """Places gained since the weekly snapshot, or "new"."""
    unranked: str | None
    """Why there is no rank: `placement` (a player's first matches), `retired` or `absent`."""


class StandingsOut(Page[StandingOut]):
    recalculating: bool
    """If so, these are the numbers from before a correction that is still being worked through."""
    recalculation_failed: bool
    """If so, they stay as they are until an organiser has it tried again."""


class StandingsSearch(Paging):
    q: Name = Field("", description="Part of a name.")
    at: Day | None = Field(None, description="As they stood at the end of this day.")
    provisional: bool = Field(False, description="Count results that have yet to be confirmed.")


def _key(request: HttpRequest, slug: str) -> str | None:
    """The cache key of a public table, which everyone shares. A hit costs one query, plus one to check a token."""
    key = public_key(slug, request.get_full_path())
    return key if key and may_read_public(request) else None


@router.get("/competitions/{slug:slug}/standings", response=StandingsOut)
@decorate_view(kept_by(_key, {"Content-Type": JSON}))
def get_standings(request: HttpRequest, slug: str, search: Query[StandingsSearch]) -> HttpResponse:
    """Everyone who has played, best first. Equal entrants share a rank, and the unranked come last."""
    competition = visible_competition(request, slug)

    def render() -> bytes:
        page = search.page(_table(competition, search), standing)
        failed = bool(competition.owed and competition.owed.has_failed)
        return msgspec.json.encode(page | {"recalculating": competition.recalculating, "recalculation_failed": failed})

    return HttpResponse(cached_by_revision(competition, render, "api", search.model_dump_json()), JSON)


def standing(row: Row) -> dict[str, Any]:
    picture = row.player.picture_url
    return row.facts() | {
        "id": row.player.pk,
        "movement": row.movement,
        "unranked": row.unranked or None,
        "picture_url": picture and settings.SITE_URL + picture,
    }


def _table(competition: Competition, search: StandingsSearch) -> object:
    if not search.at:
        return standings_of(competition, search.q, provisional=search.provisional)
    try:
        return standings_on(competition, search.at, search.q)
    except Refused as refusal:
        raise HttpError(409, str(refusal)) from None
