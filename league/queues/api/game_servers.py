"""What game servers report, with an organiser's token."""

from django.http import Http404, HttpRequest
from django.utils import timezone
from django.utils.translation import gettext as _
from ninja import Router

from league.core.api.schemas import Id, Input, Output
from league.queues.api.lobbies import answer_with, visible_lobby
from league.queues.api.queues import require_runs, visible_queue
from league.queues.api.schemas import LobbyOut
from league.queues.models import GameServer
from league.queues.queries.matcher_input import as_server
from league.queues.rules.servers import is_healthy, next_attempt_after
from league.queues.services import servers

router = Router(tags=["Game servers"])


class HealthIn(Input):
    tick_delay: float = 0
    """How far its simulation is running behind, in milliseconds."""


class ConnectionIn(Input):
    handshake: float | None
    """Milliseconds, or null if the connection failed."""
    lobby: Id | None = None
    """If the server is benched for this, the lobby gets another."""


class ConditionsIn(Input):
    ping_rise: float = 0
    """Milliseconds above the ping at the start of the match."""
    loss: float = 0
    """The share of packets lost, from 0 to 1."""


class ServerOut(Output):
    name: str
    healthy: bool
    score: float
    next_attempt_after: int
    """Seconds to wait before trying to connect again."""


KEEPING_UP = HealthIn()


@router.post("/queues/{slug:slug}/servers/{slug:name}/health", response=ServerOut)
def report_health(request: HttpRequest, slug: str, name: str, body: HealthIn = KEEPING_UP) -> object:
    """Send it every half minute or so. A silent server gets no lobbies."""
    servers.report_health(server := _server(request, slug, name), body.tick_delay)
    return _state(server)


@router.post("/queues/{slug:slug}/servers/{slug:name}/connections", response=ServerOut)
def report_connection(request: HttpRequest, slug: str, name: str, body: ConnectionIn) -> object:
    """How an attempt to connect to the server went."""
    server = _server(request, slug, name)
    lobby = visible_lobby(request, body.lobby) if body.lobby else None
    if body.handshake is None:
        servers.report_failed_connection(server, lobby)
    else:
        servers.report_handshake(server, body.handshake, lobby)
    return _state(server)


@router.post("/lobbies/{int:id}/conditions", response=LobbyOut)
def report_conditions(request: HttpRequest, id: int, body: ConditionsIn) -> object:
    """Send it every second or two during a match. If the answer names another server, move the players there."""
    lobby = visible_lobby(request, id)
    require_runs(request, lobby.queue)
    servers.report_conditions(lobby, body.ping_rise, body.loss)
    return answer_with(request, lobby)


def _server(request: HttpRequest, slug: str, name: str) -> GameServer:
    if server := require_runs(request, visible_queue(request, slug)).servers.filter(name=name).first():
        return server
    raise Http404(_("This queue has no such game server. Add it in the admin."))


def _state(server: GameServer) -> object:
    settings = server.queue.options
    server.refresh_from_db()
    return {
        "name": server.name,
        "healthy": is_healthy(as_server(server), timezone.now().timestamp(), settings),
        "score": server.score,
        "next_attempt_after": next_attempt_after(as_server(server), settings),
    }
