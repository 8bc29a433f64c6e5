"""Leaving a queue, declining a lobby, and walking out of a match."""

from datetime import timedelta

from django.utils import timezone
from django.utils.translation import gettext as _

from league.models import Event, Lobby, Player, Queue, Seat, Ticket, TicketMember
from league.models.webhook import Topic
from league.rules.matchmaking.backfill import is_backfilled
from league.rules.matchmaking.ready_check import Answer
from league.services.errors import Outdated
from league.services.queues.fixtures import schedule_match
from league.services.queues.locking import locked_lobby
from league.services.queues.news import announce_lobby
from league.services.queues.ready_check import fall_through, seat_in, turn_down_seat
from league.services.queues.releasing import blame, end_lobby, release
from league.services.queues.tickets import own_ticket


def leave_queue(queue: Queue, player: Player) -> None:
    """It costs nothing. Someone who was matched a moment ago is told so, and not penalised unawares."""
    with own_ticket(queue, player) as member:
        if member.ticket.state == Ticket.State.MATCHED:
            raise Outdated(_("A match has been found for you already."))
        release(TicketMember.objects.filter(pk=member.pk))


def leave_lobby(lobby: Lobby, player: Player) -> None:
    """Before accepting, this is declining."""
    with locked_lobby(lobby, with_season=True) as lobby:
        seat = seat_in(lobby, player)
        if lobby.is_checking:
            blame(seat, Answer.DECLINED if seat.is_pending else Answer.LEFT, lobby.queue)
            fall_through(lobby)
        elif lobby.match and lobby.match.status != Event.Status.SCHEDULED:
            end_lobby(lobby, Lobby.State.FINISHED)
        elif seat.is_pending:
            turn_down_seat(seat, Answer.DECLINED)
        else:
            _walk_out(lobby, seat)


def report_disconnect(lobby: Lobby, player: Player) -> None:
    """They keep their seat, and may come back. The match's statistics remember it."""
    with locked_lobby(lobby, with_season=True) as lobby:
        seat = seat_in(lobby, player)
        if not lobby.is_playing or seat.is_pending:
            raise Outdated(_("That match has not started."))
        _disconnect(lobby, seat)


def _walk_out(lobby: Lobby, seat: Seat) -> None:
    assert lobby.started_at
    now, settings = timezone.now(), lobby.queue.options
    _disconnect(lobby, seat)
    blame(seat, Answer.LEFT, lobby.queue)
    if not lobby.seats.filter(live=True, answer=Answer.ACCEPTED).exists():
        # The deadline's sweep takes the match away.
        Lobby.objects.filter(pk=lobby.pk).update(due_at=now)
    elif is_backfilled(lobby.started_at.timestamp(), now.timestamp(), settings):
        seat.vacancy, seat.due_at = Seat.Vacancy.OPEN, now + timedelta(seconds=settings.backfill_gives_up_after)
        seat.save()
    announce_lobby(lobby, Topic.LOBBY_CHANGED)


def _disconnect(lobby: Lobby, seat: Seat) -> None:
    assert lobby.started_at
    if not seat.disconnected:
        seat.disconnected = True
        seat.save()
        played = (timezone.now() - lobby.started_at).total_seconds()
        lobby.early_disconnects += played <= lobby.queue.options.early_disconnect_seconds
        schedule_match(lobby)
        lobby.save()
