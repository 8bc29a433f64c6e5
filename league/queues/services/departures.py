"""Leaving a queue or being taken out of one, declining a lobby, and walking out of a match."""

from datetime import timedelta
from enum import Enum, auto

from django.utils.translation import gettext as _

from league.core.models import Event, Player
from league.infra.deadlines import arrived_at
from league.queues.models import Lobby, Queue, Seat, Ticket, TicketMember
from league.queues.queries.conduct import conduct_of
from league.queues.queries.lobbies import sides_gone
from league.queues.queries.permissions import live_member
from league.queues.rules.backfill import is_backfilled
from league.queues.rules.ready_check import Answer
from league.queues.services.endings import end_unreported
from league.queues.services.locks import blame, end_lobby, locked_lobby, locked_queue, release, unseat
from league.queues.services.news import LobbyNews, announce_lobby
from league.queues.services.ready_check import reopen_seat, turn_down_seat
from league.queues.services.seasons import schedule_match
from league.queues.services.starts import fall_through, seat_in
from league.queues.services.tickets import own_ticket
from ratings.errors import Outdated


class Exit(Enum):
    """The ways out of a lobby that cost less than walking out of its match."""

    DECLINE = auto()
    """Before accepting."""
    BACK_OUT = auto()
    """After accepting, but before the match starts."""
    FOLLOW = auto()
    """After the whole of the other team."""


def leave_queue(queue: Queue, player: Player) -> None:
    """Leave without penalty. A player who has just been matched is told so, instead of being penalised unawares."""
    with own_ticket(queue, player) as member:
        if member.ticket.state == Ticket.State.MATCHED:
            raise Outdated(_("A match has been found for you already."))
        release(TicketMember.objects.filter(pk=member.pk))


def leave_lobby(lobby: Lobby, player: Player, meant: Exit | None = None) -> None:
    """Leave a lobby, which before accepting is declining.

    It refuses if that would cost more than the player `meant`.
    """
    with locked_lobby(lobby, with_season=True) as lobby:
        seat = seat_in(lobby, player)
        if meant == Exit.DECLINE and not seat.is_pending:
            raise Outdated(_("You have accepted this match already, so you are still in it."))
        if meant == Exit.BACK_OUT and lobby.is_playing:
            raise Outdated(_("The match has started meanwhile, so you are still in it."))
        if meant == Exit.FOLLOW and 1 - seat.side not in sides_gone(lobby):
            raise Outdated(_("A substitute has joined the other team, so you are still in the match."))
        if lobby.is_preparing:
            blame([seat], Answer.DECLINED if seat.is_pending else Answer.LEFT, lobby.queue)
            fall_through(lobby)
        elif lobby.match and lobby.match.status != Event.Status.SCHEDULED:
            end_lobby(lobby, Lobby.State.FINISHED)
        elif seat.is_pending:
            turn_down_seat(seat, Answer.DECLINED)
        else:
            _walk_out(lobby, seat)


def report_disconnect(lobby: Lobby, player: Player) -> None:
    """Note a disconnect in the match's statistics. The player keeps their seat, and may come back."""
    with locked_lobby(lobby, with_season=True) as lobby:
        seat = seat_in(lobby, player)
        if not lobby.is_playing or seat.is_pending:
            raise Outdated(_("That match has not started."))
        _disconnect(lobby, seat)


def _walk_out(lobby: Lobby, seat: Seat) -> None:
    assert lobby.started_at
    now, settings = arrived_at(), lobby.queue.options
    if 1 - seat.side in sides_gone(lobby):
        # With nobody left to play against, it is no offence.
        unseat([seat], Answer.LEFT)
    else:
        _disconnect(lobby, seat)
        blame([seat], Answer.LEFT, lobby.queue)
    if not lobby.seats.filter(live=True, answer=Answer.ACCEPTED).exists():
        end_unreported(lobby)
        return
    if is_backfilled(lobby.started_at.timestamp(), now.timestamp(), settings):
        seat.vacancy, seat.due_at = Seat.Vacancy.OPEN, now + timedelta(seconds=settings.backfill_gives_up_after)
        seat.save()
    announce_lobby(lobby, LobbyNews.CHANGED)


def _disconnect(lobby: Lobby, seat: Seat) -> None:
    assert lobby.started_at
    if not seat.disconnected:
        seat.disconnected = True
        seat.save()
        played = (arrived_at() - lobby.started_at).total_seconds()
        lobby.early_disconnects += played <= lobby.queue.options.early_disconnect_seconds
        schedule_match(lobby)
        lobby.save()


def withdraw(player: Player) -> None:
    """End their search, or a lobby that has not started, with no penalty. A match in progress is played out."""
    if member := live_member(player):
        with locked_queue(member.ticket.queue) as queue:
            _take_out(player, queue)


def reconsider_ticket(player: Player) -> None:
    """Check a player's ticket again after their record has changed, which may slow their search or end it."""
    if member := live_member(player):
        with locked_queue(member.ticket.queue) as queue:
            conduct = conduct_of(player, queue)
            if conduct.bar:
                _take_out(player, queue)
                return
            for place in TicketMember.objects.filter(player=player, live=True, ticket__queue=queue):
                place.facts = place.facts._replace(watched=conduct.watched, low_priority=conduct.low_priority)
                place.save(update_fields=["facts"])


def _take_out(player: Player, queue: Queue) -> None:
    seat = Seat.objects.filter(player=player, live=True, lobby__queue=queue).first()
    if seat and seat.lobby.is_preparing:
        fall_through(seat.lobby)
    elif seat and seat.is_pending:
        unseat([seat], Answer.PENDING)
        reopen_seat(seat)
    places = TicketMember.objects.filter(player=player, live=True, ticket__queue=queue)
    release(places.exclude(ticket__state=Ticket.State.MATCHED))
