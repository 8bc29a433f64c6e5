"""Accepting a lobby, and what follows when everyone does or someone does not."""

from collections.abc import Sequence

from django.utils import timezone
from django.utils.translation import gettext as _

from league.core.models import Player
from league.infra.deadlines import arrived_at
from league.queues.models import Lobby, Queue, Seat
from league.queues.queries.lobbies import seats_in
from league.queues.rules.ready_check import Answer
from league.queues.services.absence import give_more_time, pardon
from league.queues.services.choices import choose_teams
from league.queues.services.locks import blame, locked_lobby, locked_queue
from league.queues.services.news import LobbyNews, announce_lobby, queue_changed
from league.queues.services.seasons import schedule_match
from league.queues.services.starts import can_go_ahead, fall_through, seat_in
from ratings.errors import Outdated


def accept(lobby: Lobby, player: Player) -> None:
    """Accept a lobby. Accepting twice does no harm."""
    # Only a substitute's answer changes the match at once.
    is_substitute = any(seat.replaces_id for seat in seats_in(lobby) if seat.player_id == player.pk)
    with locked_lobby(lobby, with_season=is_substitute) as lobby:
        if not (is_overtaken := pardon(lobby, player)):
            _take_seat(lobby, seat_in(lobby, player))
        is_ready = lobby.is_checking and all(seat.answer != Answer.PENDING for seat in seats_in(lobby))
    if is_overtaken:
        raise Outdated(_("You accepted in time, but the site was too busy to hold the match. There is no penalty."))
    if is_ready:
        conclude_check(lobby)


def conclude_check(lobby: Lobby) -> None:
    """Move on if all have accepted, or else blame those who have let the time run out."""
    with locked_lobby(lobby, with_season=True) as lobby:
        if not lobby.is_checking:
            return
        seats = seats_in(lobby)
        if any(seat.is_pending for seat in seats):
            _lapse(lobby.queue, [lobby.pk])
        elif can_go_ahead(lobby, seats):
            choose_teams(lobby)
        else:
            fall_through(lobby)


def lapse_checks(queue: Queue, lobby_ids: Sequence[int]) -> None:
    """End the ready checks that have run out unanswered, in the same few queries however many there are."""
    with locked_queue(queue) as queue:
        _lapse(queue, lobby_ids)
        if queue.is_followed:
            queue_changed(queue, lobby_ids)


def _lapse(queue: Queue, lobby_ids: Sequence[int]) -> None:
    checks = queue.lobbies.filter(pk__in=lobby_ids, state=Lobby.State.CHECKING, due_at__lte=timezone.now())
    due = {lobby.pk: lobby for lobby in checks}
    pending = Seat.objects.filter(lobby__in=due, live=True, answer=Answer.PENDING)
    silent = list(pending.select_related("lobby", "member__ticket"))
    excused = give_more_time(queue, silent)
    if missed := [seat for seat in silent if seat.lobby_id not in excused]:
        blame(missed, Answer.MISSED, queue)
        fall_through(*(due[pk] for pk in sorted({seat.lobby_id for seat in missed})))


def turn_down_seat(seat: Seat, answer: Answer) -> None:
    """Penalise a substitute who declines, as in any ready check, and carry on looking for one."""
    blame([seat], answer, seat.lobby.queue)
    reopen_seat(seat)


def reopen_seat(offered: Seat) -> None:
    Seat.objects.filter(pk=offered.replaces_id or 0).update(vacancy=Seat.Vacancy.OPEN)
    announce_lobby(offered.lobby, LobbyNews.CHANGED)


def _take_seat(lobby: Lobby, seat: Seat) -> None:
    if seat.is_pending:
        if (seat.due_at or lobby.due_at) <= arrived_at():
            raise Outdated(_("The time to accept is up."))
        seat.answer, seat.due_at = Answer.ACCEPTED, None
        seat.save(update_fields=["answer", "due_at"])
        if seat.replaces_id:
            _fill(lobby, seat.replaces_id)


def _fill(lobby: Lobby, vacant: int) -> None:
    Seat.objects.filter(pk=vacant).update(vacancy=Seat.Vacancy.FILLED, due_at=None)
    lobby.seats_filled += 1
    schedule_match(lobby)
    lobby.save()
    announce_lobby(lobby, LobbyNews.CHANGED)
