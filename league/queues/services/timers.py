"""What happens to queues as time passes. Each step reads first, and takes a lock only if something is due."""

import logging
from collections.abc import Callable, Iterable
from datetime import timedelta
from functools import partial
from typing import TypeVar

from django.db import OperationalError
from django.db.models import Exists, OuterRef, QuerySet
from django.utils import timezone
from django.utils.translation import gettext_noop

from league.core.models import AuditEntry, Competition, Event, Match
from league.core.rules.results import LONGEST_BACKDATING
from league.core.services.locks import locked
from league.core.services.voids import void_matches
from league.infra.batches import batches
from league.infra.deadlines import give_way
from league.infra.text import Phrase
from league.queues.models import Lobby, Queue, QueuePenalty, QueueReview, Seat, ServerFailure, Ticket, TicketMember
from league.queues.rules.ready_check import Answer
from league.queues.services.absence import give_more_time
from league.queues.services.choices import choose_for_the_absent
from league.queues.services.endings import end_unreported, settle
from league.queues.services.locks import end_tickets, locked_lobby, locked_queue
from league.queues.services.passes import match_queue
from league.queues.services.ready_check import conclude_check, lapse_checks, turn_down_seat
from league.queues.services.tickets import record_queue_day

logger = logging.getLogger(__name__)
T = TypeVar("T")

KEPT_FOR = timedelta(days=30)
UNDECIDED = (Event.Status.SCHEDULED, *Event.UNSETTLED)
ROWS_PER_DELETE = 200
CHECKS_PER_LOCK = 1000


def run_queues() -> None:
    """Every second. With nobody in any queue or lobby, it is two index look-ups."""
    now = timezone.now()
    live = Lobby.objects.filter(ended_at=None).select_related("queue__competition")
    if live.exists():
        has_result = Event.objects.filter(pk=OuterRef("match")).exclude(status=Event.Status.SCHEDULED)
        _each(settle, live.filter(Exists(has_result)))
        lobbies = live.filter(due_at__lte=now)
        seats = Seat.objects.filter(due_at__lte=now).exclude(vacancy=Seat.Vacancy.OFFERED)
        if lobbies.exists() or seats.exists():
            give_way()
            checks = lobbies.filter(state=Lobby.State.CHECKING)
            _each(partial(_checks_are_due, checks), Queue.objects.filter(pk__in=checks.values("queue")))
            _each(_lobby_is_due, lobbies)
            _each(_seat_is_due, seats)
    _each(_run, _with_tickets(Ticket.objects.unmatched()))


def record_queue_days() -> None:
    """Joining records a day. This catches those who are still waiting after midnight."""
    for queue in _with_tickets(Ticket.objects.waiting()):
        if queue.ranked_season and queue.is_open:
            members = TicketMember.objects.filter(live=True, ticket__in=queue.tickets.waiting())
            record_queue_day(queue.ranked_season, list(members.values_list("player", flat=True)))


def void_withdrawn_matches() -> None:
    """Void matches whose result was withdrawn, once it is too late for players to report another."""
    ended = Lobby.objects.filter(match=OuterRef("pk"), ended_at__isnull=False)
    touched = AuditEntry.objects.filter(event=OuterRef("pk"), at__gt=timezone.now() - LONGEST_BACKDATING)
    due = Match.objects.filter(
        Event.pending(Event.Status.SCHEDULED),
        Exists(ended),
        ~Exists(touched),
        competition__status=Competition.Status.OPEN,
    )
    if matches := list(due.select_related("competition")):
        give_way()
    for match in matches:
        with locked(match.competition) as season:
            if due.filter(pk=match.pk).exists():
                void_matches(
                    season,
                    [match.pk],
                    None,
                    Phrase(gettext_noop("Its result was withdrawn, and nobody reported another.")),
                )


def clear_old_lobbies() -> None:
    """Delete old lobbies in small batches, so that nobody waits long for SQLite's lock. Their matches stay."""
    now = timezone.now()
    for queue in Queue.objects.all():
        old = now - max(KEPT_FOR, timedelta(days=queue.options.conduct_days))
        for rows in (
            queue.lobbies.filter(ended_at__lt=old).exclude(match__status__in=UNDECIDED),
            queue.tickets.filter(ended_at__lt=old).exclude(members__seats__isnull=False),
            QueuePenalty.objects.filter(queue=queue, until__lt=old),
            QueueReview.objects.filter(queue=queue, closed_at__lt=old),
            ServerFailure.objects.filter(server__queue=queue, at__lt=old),
        ):
            for batch in batches(list(rows.values_list("pk", flat=True)), ROWS_PER_DELETE):
                rows.filter(pk__in=batch).delete()


def _with_tickets(tickets: QuerySet[Ticket]) -> Iterable[Queue]:
    return Queue.objects.filter(Exists(tickets.filter(queue=OuterRef("pk")))).select_related("competition")


def _run(queue: Queue) -> None:
    expired = queue.tickets.unmatched().filter(expires_at__lte=timezone.now())
    if not queue.is_open or expired.exists():
        give_way()
        with locked_queue(queue) as queue:
            end_tickets(expired, Ticket.State.EXPIRED)
            if not queue.is_open:
                end_tickets(queue.tickets.unmatched(), Ticket.State.CLOSED)
    match_queue(queue)


def _checks_are_due(checks: QuerySet[Lobby], queue: Queue) -> None:
    for batch in batches(list(checks.filter(queue=queue).values_list("pk", flat=True)), CHECKS_PER_LOCK):
        lapse_checks(queue, batch)


def _lobby_is_due(lobby: Lobby) -> None:
    if lobby.is_checking:
        conclude_check(lobby)
        return
    if lobby.is_choosing:
        choose_for_the_absent(lobby)
        return
    with locked_lobby(lobby, with_season=True) as lobby:
        if lobby.is_playing and lobby.due_at <= timezone.now():
            end_unreported(lobby)


def _seat_is_due(due: Seat) -> None:
    with locked_lobby(due.lobby) as lobby:
        seat = lobby.seats.get(pk=due.pk)
        if not seat.due_at or seat.due_at > timezone.now():
            return
        if seat.is_pending:
            if not give_more_time(lobby.queue, [seat]):
                turn_down_seat(seat, Answer.MISSED)
        elif seat.vacancy == Seat.Vacancy.OPEN:
            seat.vacancy, seat.due_at = Seat.Vacancy.LAPSED, None
            seat.save()
            lobby.seats_lapsed += 1
            lobby.save()


def _each(step: Callable[[T], None], subjects: Iterable[T]) -> None:
    """Trouble with one queue or lobby must not stop the rest. Trouble with the database stops them all."""
    for subject in subjects:
        try:
            step(subject)
        except OperationalError:
            raise
        except Exception:
            logger.exception("%r could not be dealt with, and will be tried again.", subject)
