"""Locking a queue, and letting go of its players. A queue's lock is always taken after its season's."""

from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager, nullcontext
from datetime import datetime, timedelta

from django.db import transaction
from django.db.models import Exists, F, OuterRef, QuerySet
from django.utils import timezone
from django.utils.translation import gettext as _

from league.core.services.locks import locked
from league.infra.batches import batches
from league.infra.db import writes
from league.infra.db.prepared import prepared
from league.infra.deadlines import arrived_at
from league.queues.models import Lobby, Queue, QueuePenalty, Seat, Ticket, TicketMember
from league.queues.queries.matcher_input import unsuited
from league.queues.rules.ready_check import Answer, penalty
from league.queues.services.news import LobbyNews, announce_lobbies, queue_changed
from ratings.errors import Outdated


@contextmanager
def locked_queue(queue: Queue, *, with_season: bool = False) -> Iterator[Queue]:
    """Lock the queue and yield a fresh copy. Lock its season only to change a match, as that makes a new revision."""
    with _held(queue, with_season) as fresh:
        yield fresh
        if fresh.is_followed and fresh.pk:
            queue_changed(fresh, ())


@contextmanager
def locked_lobby(lobby: Lobby, *, with_season: bool = False, is_news: bool = True) -> Iterator[Lobby]:
    with _held(lobby.queue, with_season) as queue:
        yield queue.lobbies.get(pk=lobby.pk)
        if queue.is_followed and is_news:
            queue_changed(queue, [lobby.pk])


@contextmanager
def _held(queue: Queue, with_season: bool) -> Iterator[Queue]:
    season = queue.ranked_season if with_season else None
    with locked(season) if season else nullcontext() as held, transaction.atomic():
        fresh = _for_update.first(queue.pk)
        if fresh is None or (with_season and fresh.ranked_season != season):
            raise Outdated(_("This queue has just changed. Try again."))
        if held:
            fresh.competition = held
        yield fresh


@prepared
def _for_update(queue: int) -> QuerySet[Queue]:
    return Queue.objects.select_for_update(no_key=True, of=["self"]).select_related("competition").filter(pk=queue)


def expiry(queue: Queue) -> datetime:
    return timezone.now() + timedelta(seconds=queue.options.ticket_lifetime)


def end_tickets(tickets: QuerySet[Ticket], state: Ticket.State) -> None:
    TicketMember.objects.filter(live=True, ticket__in=tickets).update(live=False)
    tickets.update(state=state, ended_at=timezone.now())


def release(members: QuerySet[TicketMember]) -> None:
    """Take players off their tickets. Their party carries on without them, and an empty ticket ends."""
    tickets = Ticket.objects.live().filter(pk__in=list(members.values_list("ticket", flat=True)))
    members.update(live=False)
    tickets.update(version=F("version") + 1)
    anyone = Exists(TicketMember.objects.filter(ticket=OuterRef("pk"), live=True))
    tickets.filter(~anyone).update(state=Ticket.State.DONE, ended_at=timezone.now())


def requeue(queue: Queue, retries: Mapping[int, int]) -> None:
    """Put these tickets back in the queue, keeping their original waiting time."""
    for count in set(retries.values()):
        queue.tickets.live().filter(pk__in=[pk for pk in retries if retries[pk] == count]).update(
            state=Ticket.State.WAITING, retries=count, version=F("version") + 1, expires_at=expiry(queue)
        )
    end_unsuited(queue, queue.tickets.filter(pk__in=retries))


def end_unsuited(queue: Queue, tickets: QuerySet[Ticket]) -> None:
    """End tickets that the queue no longer admits, which could wait for ever. Their players choose again."""
    for batch in batches(unsuited(queue, TicketMember.objects.filter(live=True, ticket__in=tickets))):
        end_tickets(Ticket.objects.filter(pk__in=batch), Ticket.State.UNSUITED)


def unseat(seats: Sequence[Seat], answer: str) -> None:
    """The players lose their seats and their tickets."""
    changes = {"answer": answer, "live": False, "left_at": arrived_at(), "due_at": None}
    Seat.objects.filter(pk__in=[seat.pk for seat in seats]).update(**changes)
    for seat in seats:
        vars(seat).update(changes)
    release(TicketMember.objects.filter(pk__in=[seat.member_id for seat in seats]))


def blame(seats: Sequence[Seat], answer: str, queue: Queue) -> None:
    """Unseat the players and give them a penalty, unless they may have missed the match because the site was down."""
    unseat(seats, answer)
    at = seats[0].left_at
    assert at
    times = writes.adapt_time(at), writes.adapt_time(at + timedelta(seconds=penalty(answer, queue.options) or 0))
    guilty = [seat for seat in seats if not (answer == Answer.MISSED and seat.member.ticket.interrupted)]
    penalties = [(seat.player_id, queue.pk, str(answer), *times) for seat in guilty]
    writes.insert(QueuePenalty, ("player", "queue", "offence", "at", "until"), penalties)


def end_lobby(lobby: Lobby, state: Lobby.State) -> None:
    """End a lobby and release its players. Only a substitute who had not answered yet goes back into the queue."""
    seats = lobby.seats.all()
    unanswered = seats.filter(live=True, due_at__isnull=False)
    requeue(lobby.queue, dict(unanswered.values_list("member__ticket", "member__ticket__retries")))
    release(TicketMember.objects.filter(seats__in=seats.filter(live=True, due_at=None)))
    lobby.seats_lapsed += seats.filter(vacancy__in=Seat.UNFILLED).update(vacancy=Seat.Vacancy.LAPSED)
    lobby.save()
    close_lobbies(lobby.queue, [lobby], state)


def close_lobbies(queue: Queue, lobbies: Sequence[Lobby], state: Lobby.State) -> None:
    ids, changes = [lobby.pk for lobby in lobbies], {"state": state, "ended_at": timezone.now(), "readings": ()}
    Seat.objects.filter(lobby__in=ids).update(live=False, due_at=None)
    Lobby.objects.filter(pk__in=ids).update(**changes)
    for lobby in lobbies:
        vars(lobby).update(changes)
    announce_lobbies(queue, LobbyNews.ENDED, ids)
