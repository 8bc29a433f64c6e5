"""The two ways out of a lobby's preparations: its match starts, or it falls through. These need the queue's lock."""

from collections.abc import Sized
from datetime import timedelta

from django.utils import timezone
from django.utils.translation import gettext as _

from league.core.models import Player
from league.queues.models import Lobby, MatchMap, Seat, TicketMember
from league.queues.queries.lobbies import seats_in
from league.queues.queries.matcher_input import entered
from league.queues.rules import ready_check
from league.queues.rules.ready_check import Answer
from league.queues.services.locks import close_lobbies, requeue
from league.queues.services.news import LobbyNews, announce_lobby
from league.queues.services.seasons import schedule_match
from league.queues.services.servers import replace_unhealthy_server
from ratings.errors import Outdated


def can_go_ahead(lobby: Lobby, seats: Sized) -> bool:
    """The queue may have been closed or changed since the lobby was drawn."""
    return lobby.queue.is_open and len(seats) == 2 * lobby.queue.team_size


def start(lobby: Lobby) -> None:
    """Needs the season's lock as well."""
    lobby.state, lobby.started_at = Lobby.State.PLAYING, timezone.now()
    lobby.due_at = lobby.started_at + timedelta(seconds=lobby.queue.options.lobby_lifetime)
    replace_unhealthy_server(lobby)
    schedule_match(lobby)
    lobby.save()
    if lobby.map and lobby.match_id:
        MatchMap.objects.create(match_id=lobby.match_id, name=lobby.map)
    announce_lobby(lobby, LobbyNews.STARTED)


def fall_through(*lobbies: Lobby) -> None:
    """End lobbies of one queue before their matches. The players who were not at fault go back into the queue."""
    queue, seats = lobbies[0].queue, Seat.objects.filter(lobby__in=lobbies)
    tickets = [each.ticket for each in entered(TicketMember.objects.filter(seats__lobby__in=lobbies)).values()]
    fallout = ready_check.fall_through(tickets, dict(seats.values_list("player", "answer")), queue.options)
    requeue(queue, {ticket.id: ticket.retries for ticket in fallout.requeued})
    close_lobbies(queue, lobbies, Lobby.State.FAILED)


def seat_in(lobby: Lobby, player: Player) -> Seat:
    own = [seat for seat in seats_in(lobby) if seat.player_id == player.pk]
    if live := next((seat for seat in own if seat.live), None):
        return live
    if any(seat.answer in (Answer.DECLINED, Answer.LEFT) for seat in own):
        raise Outdated(_("You have left that match already."))
    raise Outdated(
        _("That match is over, or has fallen through.") if lobby.ended_at else _("You are not in that match.")
    )
