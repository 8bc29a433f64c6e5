"""Makes sure that no player is penalised because the site was down, or too busy to answer."""

from datetime import timedelta

from django.conf import settings
from django.utils import timezone

from league.core.models import Player
from league.infra.deadlines import arrived_at
from league.queues.models import Lobby, Queue, QueuePenalty, Seat, Ticket, TicketMember
from league.queues.queries.permissions import live_member
from league.queues.rules.ready_check import Answer
from league.queues.services.locks import locked_queue, requeue

LATE = timedelta(seconds=5)
"""The timer comes round every second, so a deadline that it finds older than this passed in the site's absence."""
TIME_TO_REPORT = timedelta(minutes=30)


def excuse_absence() -> None:
    """Call when the web server starts. It restarts ready checks and turns, and gives matches time for a result."""
    for queue in Queue.objects.order_by("pk"):
        with locked_queue(queue) as queue:
            now, live = timezone.now(), queue.lobbies.filter(ended_at=None)
            accept_by = now + timedelta(seconds=queue.options.accept_seconds)
            queue.tickets.live().update(interrupted=True)
            live.filter(state=Lobby.State.CHECKING).update(due_at=accept_by)
            live.filter(state__in=Lobby.CHOOSING).update(due_at=now + timedelta(seconds=queue.options.turn_seconds))
            Seat.objects.filter(lobby__in=live, due_at__isnull=False, answer=Answer.PENDING).update(due_at=accept_by)
            live.filter(state=Lobby.State.PLAYING, due_at__lt=now + TIME_TO_REPORT).update(due_at=now + TIME_TO_REPORT)
    # A separate worker carries on without the web server, which was last known to be there when someone joined.
    if settings.REDIS_URL and (latest := Ticket.objects.last()):
        QueuePenalty.objects.filter(offence=QueuePenalty.Offence.MISSED, at__gt=latest.joined_at).delete()


def give_more_time(lobby: Lobby, silent: list[Seat]) -> bool:
    """Restart these seats' time to answer, once, if the timer ran late. Returns whether it did. Needs the lock."""
    now, tickets = timezone.now(), Ticket.objects.filter(members__seats__in=silent, interrupted=False)
    if now - (silent[0].due_at or lobby.due_at) <= LATE or not tickets.update(interrupted=True):
        return False
    accept_by = now + timedelta(seconds=lobby.queue.options.accept_seconds)
    if lobby.is_choosing:
        Lobby.objects.filter(pk=lobby.pk).update(due_at=now + timedelta(seconds=lobby.queue.options.turn_seconds))
    elif lobby.is_checking:
        Lobby.objects.filter(pk=lobby.pk).update(due_at=accept_by)
    else:
        lobby.seats.filter(pk__in=[seat.pk for seat in silent]).update(due_at=accept_by)
    return True


def pardon(lobby: Lobby, player: Player) -> bool:
    """Undo a penalty that the timer gave while their answer waited for the lock, and say if it did. Needs the lock."""
    seat = lobby.seats.filter(player=player, answer=Answer.MISSED, left_at__gt=arrived_at()).first()
    if not (seat and seat.left_at):
        return False
    player.queue_penalties.filter(offence=QueuePenalty.Offence.MISSED, at=seat.left_at).delete()
    # A party has carried on without them, and may be in another lobby by now.
    alone = Ticket.objects.filter(members=seat.member_id, code="")
    if not live_member(player) and alone.update(ended_at=None):
        TicketMember.objects.filter(pk=seat.member_id).update(live=True)
        requeue(lobby.queue, dict(alone.values_list("pk", "retries")))
    return True
