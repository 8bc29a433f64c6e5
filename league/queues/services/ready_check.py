"""Accepting a lobby, and what follows when everyone does or someone does not."""

from django.utils import timezone
from django.utils.translation import gettext as _

from league.core.models import Player
from league.infra.deadlines import arrived_at
from league.queues.models import Lobby, Seat
from league.queues.rules.ready_check import Answer
from league.queues.services.absence import give_more_time, pardon
from league.queues.services.choices import choose_teams
from league.queues.services.locks import blame, locked_lobby
from league.queues.services.news import LobbyNews, announce_lobby
from league.queues.services.seasons import schedule_match
from league.queues.services.starts import can_go_ahead, fall_through, seat_in
from ratings.errors import Outdated


def accept(lobby: Lobby, player: Player) -> None:
    """Accept a lobby. Accepting twice does no harm."""
    # Only a substitute's answer changes the match at once.
    is_substitute = lobby.seats.filter(player=player, replaces__isnull=False).exists()
    with locked_lobby(lobby, with_season=is_substitute) as lobby:
        if not (is_overtaken := pardon(lobby, player)):
            _take_seat(lobby, seat_in(lobby, player))
        is_ready = lobby.is_checking and not lobby.seats.filter(answer=Answer.PENDING).exists()
    if is_overtaken:
        raise Outdated(_("You accepted in time, but the site was too busy to hold the match. There is no penalty."))
    if is_ready:
        conclude_check(lobby)


def conclude_check(lobby: Lobby) -> None:
    """Move on if all have accepted, or else blame those who have let the time run out."""
    with locked_lobby(lobby, with_season=True) as lobby:
        if not lobby.is_checking:
            return
        seats = list(lobby.seats.all())
        if pending := [seat for seat in seats if seat.is_pending]:
            if lobby.due_at <= timezone.now() and not give_more_time(lobby, pending):
                for seat in pending:
                    blame(seat, Answer.MISSED, lobby.queue)
                fall_through(lobby)
        elif can_go_ahead(lobby, seats):
            choose_teams(lobby)
        else:
            fall_through(lobby)


def turn_down_seat(seat: Seat, answer: Answer) -> None:
    """Penalise a substitute who declines, as in any ready check, and carry on looking for one."""
    blame(seat, answer, seat.lobby.queue)
    reopen_seat(seat)


def reopen_seat(offered: Seat) -> None:
    Seat.objects.filter(pk=offered.replaces_id or 0).update(vacancy=Seat.Vacancy.OPEN)
    announce_lobby(offered.lobby, LobbyNews.CHANGED)


def _take_seat(lobby: Lobby, seat: Seat) -> None:
    if seat.is_pending:
        if (seat.due_at or lobby.due_at) <= arrived_at():
            raise Outdated(_("The time to accept is up."))
        seat.answer, seat.due_at = Answer.ACCEPTED, None
        seat.save()
        if seat.replaces_id:
            _fill(lobby, seat.replaces_id)


def _fill(lobby: Lobby, vacant: int) -> None:
    Seat.objects.filter(pk=vacant).update(vacancy=Seat.Vacancy.FILLED, due_at=None)
    lobby.seats_filled += 1
    schedule_match(lobby)
    lobby.save()
    announce_lobby(lobby, LobbyNews.CHANGED)
