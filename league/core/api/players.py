from typing import Any

from django.http import HttpRequest
from django.utils.translation import gettext as _
from ninja import Query, Router
from pydantic import Field

from league.core.api.auth import account
from league.core.api.lookups import ExternalName, Name, PlayerRef, external_parts, find_players, lookup, visible_player
from league.core.api.schemas import Input, Named, Output, Page, Paging, PictureUrl
from league.core.models import Player
from league.core.queries.directory import Directory
from league.core.queries.organisers import is_organiser, known_players, may_change_player
from league.core.queries.permissions import managed_competitions, visible_competitions
from league.core.queries.profiles import appearing_in, competitions_of
from league.core.services.external_ids import enrol, replace_external_ids
from ratings.errors import NotAllowed

router = Router(tags=["Players"])

MOST_LISTED = 100
MOST_EXTERNAL_IDS = 20


class PlayerOut(Named):
    is_team: bool
    retired: bool
    picture_url: PictureUrl


class AppearanceOut(Output):
    slug: str
    name: str
    status: str
    final_rank: int | None


class PlayerDetail(PlayerOut):
    competitions: list[AppearanceOut]
    teams: list[Named]
    roster: list[Named]
    external_ids: list[str] | None
    """For the player and their organisers only."""


class MeOut(Output):
    username: str
    is_administrator: bool
    organises: list[str]
    player: PlayerOut | None


class PlayerSearch(Paging):
    q: Name = Field("", description="Part of a name.")
    name: Name | None = Field(None, min_length=1, description="A whole name, or a former one.")
    external_id: ExternalName | None = Field(None, description="Needs a token.")


class PlayerIn(Input):
    name: Name
    is_team: bool = False
    roster: list[PlayerRef] = Field([], max_length=MOST_LISTED)
    external_ids: list[ExternalName] = Field([], max_length=MOST_EXTERNAL_IDS)


class ExternalIdsIn(Input):
    external_ids: list[ExternalName] = Field(max_length=MOST_EXTERNAL_IDS)


@router.get("/me", response=MeOut)
def get_me(request: HttpRequest) -> object:
    """The account that this token belongs to."""
    user = account(request)
    return {
        "username": user.username,
        "is_administrator": user.is_superuser,
        "organises": list(managed_competitions(user).order_by("-pk").values_list("slug", flat=True)),
        "player": Player.objects.filter(user=user).first(),
    }


@router.get("/players", response=Page[PlayerOut], url_name="players")
def list_players(request: HttpRequest, search: Query[PlayerSearch]) -> object:
    """Players and teams, by name."""
    directory = Directory(request.user, search.q)
    if search.external_id:
        account(request)
    if not (search.name or search.external_id):
        return search.page(directory)
    found, ref = directory.players, PlayerRef(name=search.name, external_id=search.external_id)
    # A player and a team can have the same name.
    namesakes = [lookup(found.filter(is_team=is_team), [ref])[0] for is_team in (False, True)]
    return search.page(list(filter(None, namesakes)))


@router.post("/players", response={201: PlayerDetail}, url_name="players")
def add_player(request: HttpRequest, body: PlayerIn) -> object:
    """For organisers. A name that is taken gets 409."""
    user = account(request)
    if not is_organiser(user):
        raise NotAllowed(_("Only organisers can add players."))
    roster = find_players(known_players(user).filter(is_team=False), body.roster)
    player = Player(name=body.name, is_team=body.is_team)
    return _detail(request, enrol(player, roster, set(map(external_parts, body.external_ids)), user))


@router.get("/players/{int:id}", response=PlayerDetail)
def get_player(request: HttpRequest, id: int) -> object:
    return _detail(request, visible_player(request, id))


@router.put("/players/{int:id}/external-ids", response=PlayerDetail)
def set_external_ids(request: HttpRequest, id: int, body: ExternalIdsIn) -> object:
    """For organisers. These replace the ones that the player had."""
    player = visible_player(request, id)
    if not _may_change(request, player):
        raise NotAllowed(_("Only a site administrator, or someone who organises everything they play in, can do that."))
    replace_external_ids(player, set(map(external_parts, body.external_ids)), account(request))
    return _detail(request, player)


def _may_change(request: HttpRequest, player: Player) -> bool:
    return is_organiser(request.user) and may_change_player(account(request), player)


def _detail(request: HttpRequest, player: Player) -> dict[str, Any]:
    visible = visible_competitions(request.user)
    is_own = player.user_id is not None and player.user_id == request.user.pk
    return vars(player) | {
        "picture_url": player.picture_url,
        "competitions": list(competitions_of(player, visible)[:MOST_LISTED]),
        "teams": list(player.teams.filter(appearing_in(visible)).order_by("key")[:MOST_LISTED]),
        "roster": list(player.members.order_by("key")[:MOST_LISTED]),
        "external_ids": sorted(map(str, player.external_ids.all())) if is_own or _may_change(request, player) else None,
    }
