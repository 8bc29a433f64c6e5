"""What game servers report, and moving a lobby to another."""

from collections.abc import Callable
from datetime import UTC, datetime

from django.utils import timezone
from django.utils.translation import gettext as _

from league.core.models import Player
from league.queues.models import GameServer, Lobby
from league.queues.queries.matcher_input import as_server, fleet_of, tickets_in
from league.queues.rules import Server, servers, standby
from league.queues.rules.regions import MAX_PING
from league.queues.rules.servers import Failure, Verdict
from league.queues.services.locks import locked_lobby, locked_queue
from league.queues.services.news import LobbyNews, announce_lobby
from ratings.errors import Outdated, Refused

HANDSHAKES_KEPT = 20
# Readings that come faster than this add nothing, and would only make the stored list long.
SECONDS_BETWEEN_READINGS = 0.25


def report_health(server: GameServer, tick_delay: float) -> None:
    _check_milliseconds(tick_delay)
    GameServer.objects.filter(pk=server.pk).update(reported_at=timezone.now(), tick_delay=tick_delay)


def report_handshake(server: GameServer, milliseconds: float, lobby: Lobby | None = None) -> None:
    """If the server is benched for it, `lobby` gets another."""
    _check_milliseconds(milliseconds)

    def judge(fresh: GameServer, now: float) -> Verdict:
        neighbours = fresh.queue.servers.filter(region=fresh.region).values_list("handshakes", flat=True)
        earlier = [each for handshakes in neighbours for each in handshakes]
        fresh.handshakes = (*fresh.handshakes, milliseconds)[-HANDSHAKES_KEPT:]
        return servers.after_handshake(as_server(fresh), milliseconds, earlier, now, fresh.queue.options)

    _judge(server, judge, lobby)


def report_failed_connection(server: GameServer, lobby: Lobby | None = None) -> None:
    _judge(
        server, lambda fresh, now: servers.after_failed_connection(as_server(fresh), now, fresh.queue.options), lobby
    )


def report_conditions(lobby: Lobby, ping_rise: float, loss: float) -> None:
    """A live match's connection. Trouble that lasts moves it to a standby."""
    _check_milliseconds(abs(ping_rise))
    if not 0 <= loss <= 1:
        raise Refused(_("Packet loss is a share from 0 to 1."))
    with locked_lobby(lobby, is_news=False) as lobby:
        server, now, settings = _server_of(lobby), timezone.now().timestamp(), lobby.queue.options
        if lobby.readings and now - lobby.readings[-1].at < SECONDS_BETWEEN_READINGS:
            return
        was_bad = standby.needs_standby(lobby.readings, settings)
        lobby.readings = standby.with_reading(lobby.readings, standby.Reading(now, ping_rise, loss), settings)
        if standby.needs_standby(lobby.readings, settings):
            if not was_bad:
                server.failures.create(kind=Failure.DEGRADED)
            _move(lobby, _standby(lobby, server))
        lobby.save()


def vote_to_move(lobby: Lobby, player: Player) -> None:
    """Once more than half agree, the match moves as soon as another region has a server for it."""
    with locked_lobby(lobby) as lobby:
        server = _server_of(lobby)
        if not lobby.seats.filter(player=player, live=True).update(votes_to_move=True):
            raise Outdated(_("You are not in that match."))
        other = _standby(lobby, server)
        if other and other.region != server.region and 2 * _votes(lobby) > lobby.seats.filter(live=True).count():
            _move(lobby, other)
            lobby.save()


def replace_unhealthy_server(lobby: Lobby) -> None:
    """Needs the queue's lock, and leaves the saving to the caller."""
    server = lobby.server
    if server and not servers.is_healthy(as_server(server), timezone.now().timestamp(), lobby.queue.options):
        _move(lobby, _standby(lobby, server))


def _judge(server: GameServer, judge: Callable[[GameServer, float], Verdict], lobby: Lobby | None) -> None:
    with locked_queue(server.queue) as queue:
        server = queue.servers.get(pk=server.pk)
        verdict = judge(server, timezone.now().timestamp())
        _store(server, verdict.server)
        if verdict.failure:
            server.failures.create(kind=verdict.failure)
        if lobby and (hosted := queue.lobbies.filter(pk=lobby.pk, server=server, ended_at=None).first()):
            replace_unhealthy_server(hosted)
            hosted.save()


def _store(server: GameServer, judged: Server) -> None:
    server.score, server.failed_connections = judged.score, judged.failed_connections
    server.benched_until = datetime.fromtimestamp(judged.benched_until, UTC)
    server.save(update_fields=["score", "failed_connections", "benched_until", "handshakes"])


def _standby(lobby: Lobby, current: GameServer) -> GameServer | None:
    queue, now = lobby.queue, timezone.now().timestamp()
    seated = set(lobby.seats.filter(live=True).values_list("player", flat=True))
    tickets = [
        ticket._replace(members=members)
        for ticket in tickets_in(lobby)
        if (members := tuple(member for member in ticket.members if member.player in seated))
    ]
    chosen = standby.choose_standby(as_server(current), fleet_of(queue), tickets, _votes(lobby), queue.rules, now)
    return queue.servers.filter(pk=chosen or 0).first()


def _move(lobby: Lobby, server: GameServer | None) -> None:
    if server:
        if server.region != lobby.region and lobby.region:
            lobby.region = server.region
            lobby.seats.update(votes_to_move=False)
        lobby.server, lobby.readings = server, ()
        announce_lobby(lobby, LobbyNews.CHANGED)


def _votes(lobby: Lobby) -> int:
    return lobby.seats.filter(live=True, votes_to_move=True).count()


def _server_of(lobby: Lobby) -> GameServer:
    if not (lobby.is_playing and lobby.server):
        raise Outdated(_("That match is not being played on a game server."))
    return lobby.server


def _check_milliseconds(value: float) -> None:
    if not 0 <= value <= MAX_PING:
        raise Refused(_("Give a time from 0 to %(limit)s ms.") % {"limit": MAX_PING})
