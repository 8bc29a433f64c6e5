"""A lobby is seen by its players and by its queue's organisers."""

from collections.abc import Callable
from functools import partial

from django.http import Http404, HttpRequest
from django.utils.translation import gettext as _
from ninja import Field, Query, Router

from league.core.api.auth import account
from league.core.api.bots import ActingFor
from league.core.api.lookups import PlayerRef, find_players, lookup
from league.core.api.schemas import Page, Paging
from league.core.models import Player
from league.core.queries.organisers import known_players
from league.infra.db.reads import snapshot
from league.queues.api.queues import player_in, require_runs, runs, visible_queue
from league.queues.api.schemas import LobbyOut, MapIn, PickIn, SubstitutionIn, lobby_detail
from league.queues.models import Lobby
from league.queues.queries.lobbies import described
from league.queues.services import choices, departures, endings, ready_check, servers, substitutions
from ratings.errors import Refused

router = Router(tags=["Queues"])


class LobbySearch(Paging):
    server: str | None = Field(None, max_length=100, description="Only those on this game server.")


def visible_lobby(request: HttpRequest, pk: int) -> Lobby:
    user, lobby = account(request), Lobby.objects.select_related("queue__competition").filter(pk=pk).first()
    if lobby and (lobby.seats.filter(player__user=user).exists() or runs(request, lobby.queue)):
        return lobby
    raise Http404(_("There is no such lobby, or you are not in it."))


def answer_with(request: HttpRequest, lobby: Lobby) -> object:
    with snapshot():
        return lobby_detail(lobby, for_staff=runs(request, lobby.queue))


@router.get("/queues/{slug:slug}/lobbies", response=Page[LobbyOut])
def list_lobbies(request: HttpRequest, slug: str, search: Query[LobbySearch]) -> object:
    """For organisers: the ready checks and matches in progress, oldest first."""
    live = require_runs(request, visible_queue(request, slug)).lobbies.filter(ended_at=None).order_by("pk")
    if search.server:
        live = live.filter(server__name=search.server)
    return {"items": described(live[search.part], with_external_ids=True), "count": live.count()}


@router.get("/lobbies/{int:id}", response=LobbyOut)
def get_lobby(request: HttpRequest, id: int) -> object:
    return answer_with(request, visible_lobby(request, id))


@router.post("/lobbies/{int:id}/accept", response=LobbyOut)
def accept_lobby(request: HttpRequest, id: int, acting: Query[ActingFor]) -> object:
    return _act(request, id, acting, ready_check.accept)


@router.post("/lobbies/{int:id}/decline", response=LobbyOut)
def decline_lobby(request: HttpRequest, id: int, acting: Query[ActingFor]) -> object:
    """It costs a short wait. A player who has accepted meanwhile gets 409, and stays in the lobby."""
    return _act(request, id, acting, partial(departures.leave_lobby, meant=departures.Exit.DECLINE))


@router.post("/lobbies/{int:id}/leave", response=LobbyOut)
def leave_lobby(request: HttpRequest, id: int, acting: Query[ActingFor]) -> object:
    """Decline or, after accepting, walk out. Either costs a wait."""
    return _act(request, id, acting, departures.leave_lobby)


@router.post("/lobbies/{int:id}/pick", response=LobbyOut)
def pick_player(request: HttpRequest, id: int, acting: Query[ActingFor], body: PickIn) -> object:
    """For the captain whose turn it is. The player's party comes with them."""
    return _act(request, id, acting, lambda lobby, own: choices.pick(lobby, own, _seated(lobby, body.player).pk))


@router.post("/lobbies/{int:id}/vote", response=LobbyOut)
def vote_for_map(request: HttpRequest, id: int, acting: Query[ActingFor], body: MapIn) -> object:
    """A second vote replaces the first."""
    return _act(request, id, acting, partial(choices.vote_for_map, name=body.map))


@router.post("/lobbies/{int:id}/ban", response=LobbyOut)
def ban_map(request: HttpRequest, id: int, acting: Query[ActingFor], body: MapIn) -> object:
    """For the captain whose turn it is."""
    return _act(request, id, acting, partial(choices.ban_map, name=body.map))


@router.post("/lobbies/{int:id}/disconnect", response=LobbyOut)
def report_disconnect(request: HttpRequest, id: int, acting: Query[ActingFor]) -> object:
    """The player lost their connection, but keeps their seat."""
    return _act(request, id, acting, departures.report_disconnect)


@router.post("/lobbies/{int:id}/move", response=LobbyOut)
def vote_to_move(request: HttpRequest, id: int, acting: Query[ActingFor]) -> object:
    """Vote for another region."""
    return _act(request, id, acting, servers.vote_to_move)


@router.post("/lobbies/{int:id}/rematch", response=LobbyOut)
def ask_for_rematch(request: HttpRequest, id: int, acting: Query[ActingFor]) -> object:
    """Once everyone has asked, a new lobby is playing: find it on the player's ticket."""
    return _act(request, id, acting, endings.ask_for_rematch)


@router.post("/lobbies/{int:id}/finish", response=LobbyOut)
def finish_lobby(request: HttpRequest, id: int, acting: Query[ActingFor]) -> object:
    """End a casual match. A ranked one ends when its `match` is reported."""
    lobby = visible_lobby(request, id)
    is_staff = runs(request, lobby.queue) and not acting.is_given
    endings.finish_unrated(lobby, None if is_staff else player_in(request, lobby.queue, acting))
    return answer_with(request, lobby)


@router.post("/lobbies/{int:id}/call-off", response=LobbyOut)
def call_off_lobby(request: HttpRequest, id: int) -> object:
    """For organisers. Nothing counts, and nobody is penalised."""
    lobby = visible_lobby(request, id)
    require_runs(request, lobby.queue)
    endings.call_off(lobby, account(request))
    return answer_with(request, lobby)


@router.post("/lobbies/{int:id}/substitute", response=LobbyOut)
def substitute_player(request: HttpRequest, id: int, body: SubstitutionIn) -> object:
    """For organisers. The result counts for the substitute, and nobody is penalised."""
    lobby = visible_lobby(request, id)
    require_runs(request, lobby.queue)
    [joining] = find_players(known_players(account(request)), [body.substitute])
    substitutions.substitute(lobby, _seated(lobby, body.player), joining, account(request))
    return answer_with(request, lobby)


def _seated(lobby: Lobby, ref: PlayerRef) -> Player:
    if player := lookup(Player.objects.filter(pk__in=lobby.seats.values("player")), [ref])[0]:
        return player
    raise Refused(_("That player is not in this match."))


def _act(request: HttpRequest, pk: int, acting: ActingFor, act: Callable[[Lobby, Player], None]) -> object:
    lobby = visible_lobby(request, pk)
    act(lobby, player_in(request, lobby.queue, acting))
    return answer_with(request, lobby)
