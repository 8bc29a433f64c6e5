"""Makes sure that no player is penalised because the site was down, or too busy to answer."""

from collections.abc import Sequence
from datetime import timedelta

from django.conf import settings
from django.core.cache import caches
from django.db.models import QuerySet
from django.utils import timezone

from league.core.models import Player
from league.infra.deadlines import arrived_at, was_overloaded_within
from league.queues.models import Lobby, Queue, QueuePenalty, Seat, Ticket, TicketMember
from league.queues.queries.lobbies import seats_in
from league.queues.queries.permissions import live_member
from league.queues.rules.ready_check import Answer
from league.queues.services.locks import locked_queue, requeue

LATE = timedelta(seconds=5)
"""The timer comes round every second, so a deadline that it finds older than this passed in the site's absence."""
TIME_TO_REPORT = timedelta(minutes=30)
LAST_SEEN = "queues-site-last-seen"


def excuse_absence() -> None:
    """Call when the web server starts. It restarts ready checks and turns, and gives matches time for a result."""
    for queue in Queue.objects.order_by("pk"):
        with locked_queue(queue) as queue:
            now, live = timezone.now(), queue.lobbies.filter(ended_at=None)
            queue.tickets.live().update(interrupted=True)
            _restart_clocks(queue, live, Seat.objects.filter(lobby__in=live))
            live.filter(state=Lobby.State.PLAYING, due_at__lt=now + TIME_TO_REPORT).update(due_at=now + TIME_TO_REPORT)
    # A separate worker carries on without the web server, which was also there whenever someone joined.
    if settings.REDIS_URL and (latest := Ticket.objects.last()):
        last_seen = max(latest.joined_at, caches["database"].get(LAST_SEEN, latest.joined_at))
        QueuePenalty.objects.filter(offence=QueuePenalty.Offence.MISSED, at__gt=last_seen).delete()


def note_presence() -> None:
    """Record that the site was up when the latest penalty was given, so that a restart does not lift it."""
    if settings.REDIS_URL and (latest := QueuePenalty.objects.last()):
        noted = caches["database"].get(LAST_SEEN)
        if not noted or noted < latest.at:
            caches["database"].set(LAST_SEEN, timezone.now(), timeout=None)


def excuse_overload() -> None:
    """While the site cannot keep up, ready checks begin again once, and missing one costs nothing."""
    if was_overloaded_within(LATE.seconds):
        silent = Seat.objects.filter(live=True, answer=Answer.PENDING, member__ticket__interrupted=False)
        for queue in Queue.objects.filter(pk__in=silent.values("lobby__queue")):
            with locked_queue(queue) as queue:
                _excuse(queue, list(silent.filter(lobby__queue=queue).select_related("member__ticket")))


def give_more_time(queue: Queue, silent: Sequence[Seat]) -> set[int]:
    """Restart these seats' time to answer, once, if the timer ran late. Returns the lobbies. Needs the lock."""
    now = timezone.now()
    return _excuse(queue, [seat for seat in silent if now - (seat.due_at or seat.lobby.due_at) > LATE])


def _excuse(queue: Queue, silent: Sequence[Seat]) -> set[int]:
    if excused := {seat.lobby_id for seat in silent if not seat.member.ticket.interrupted}:
        seats = Seat.objects.filter(pk__in=[seat.pk for seat in silent if seat.lobby_id in excused])
        Ticket.objects.filter(members__seats__in=seats).update(interrupted=True)
        _restart_clocks(queue, Lobby.objects.filter(pk__in=excused), seats)
    return excused


def _restart_clocks(queue: Queue, lobbies: QuerySet[Lobby], seats: QuerySet[Seat]) -> None:
    now = timezone.now()
    accept_by = now + timedelta(seconds=queue.options.accept_seconds)
    lobbies.filter(state=Lobby.State.CHECKING).update(due_at=accept_by)
    lobbies.filter(state__in=Lobby.CHOOSING).update(due_at=now + timedelta(seconds=queue.options.turn_seconds))
    seats.filter(due_at__isnull=False, answer=Answer.PENDING).update(due_at=accept_by)


def pardon(lobby: Lobby, player: Player) -> bool:
    """Undo a penalty that the timer gave while their answer waited for the lock, and say if it did. Needs the lock."""
    missed = (seat for seat in seats_in(lobby) if seat.player_id == player.pk and seat.answer == Answer.MISSED)
    seat = next((seat for seat in missed if seat.left_at and seat.left_at > arrived_at()), None)
    if not (seat and seat.left_at):
        return False
    player.queue_penalties.filter(offence=QueuePenalty.Offence.MISSED, at=seat.left_at).delete()
    # A party has carried on without them, and may be in another lobby by now.
    alone = Ticket.objects.filter(members=seat.member_id, code="")
    if not live_member(player) and alone.update(ended_at=None):
        TicketMember.objects.filter(pk=seat.member_id).update(live=True)
        requeue(lobby.queue, dict(alone.values_list("pk", "retries")))
    return True
