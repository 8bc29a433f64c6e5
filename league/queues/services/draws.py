"""Storing what the matcher decided. These need the queue's lock, and tickets that are known to be free."""

from collections.abc import Iterable, Mapping, Sequence
from datetime import datetime, timedelta
from statistics import fmean

from django.utils import timezone

from league.infra.batches import batches
from league.infra.db import writes
from league.queues import rules
from league.queues.models import Lobby, Queue, Seat, Ticket
from league.queues.queries.matcher_input import Entered
from league.queues.services.news import LobbyNews, announce_lobby, schedule_mail

LOBBY_FIELDS = (
    "id", "queue", "created_at", "due_at", "gap", "handicap", "region", "server", "readings",
    "mean_wait", "mean_ping", "mean_party_size",
)  # fmt: skip
SEAT_FIELDS = ("lobby", "member", "player", "side", "role", "rating", "ping", "wait")


def store_lobbies(queue: Queue, drawn: Sequence[rules.Lobby], entered: Mapping[int, Entered]) -> Sequence[int]:
    """Returns their ids."""
    now, ids = timezone.now(), writes.reserve_ids(Lobby, len(drawn))
    times = writes.adapt_time(now), writes.adapt_time(now + timedelta(seconds=queue.options.accept_seconds))
    waits = {ticket.id: _waited(ticket, now) for each in drawn for ticket in each.tickets}
    lobbies = [
        (pk, queue.pk, *times, each.gap, each.handicap, each.region, each.server, "[]", *_means(each, waits))
        for pk, each in zip(ids, drawn, strict=True)
    ]
    seats = [
        (
            pk, member_id, member.player, side, each.roles.get(member.player, ""),
            member.rating, member.pings.get(each.region), waits[ticket.id],
        )
        for pk, each in zip(ids, drawn, strict=True)
        for side, team in enumerate(each.teams)
        for ticket in team
        for member_id, member in zip(entered[ticket.id].member_ids, ticket.members, strict=True)
    ]  # fmt: skip
    writes.insert(Lobby, LOBBY_FIELDS, lobbies)
    writes.insert(Seat, SEAT_FIELDS, seats)
    _take([entered[pk] for pk in waits])
    return ids


def offer_seat(vacant: Seat, substitute: Entered) -> None:
    lobby, now, [member] = vacant.lobby, timezone.now(), substitute.ticket.members
    lobby.seats.create(
        member_id=substitute.member_ids[0],
        player_id=member.player,
        side=vacant.side,
        role=vacant.role,
        rating=member.rating,
        ping=member.pings.get(lobby.region),
        wait=_waited(substitute.ticket, now),
        replaces=vacant,
        due_at=now + timedelta(seconds=lobby.queue.options.accept_seconds),
    )
    Seat.objects.filter(pk=vacant.pk).update(vacancy=Seat.Vacancy.OFFERED)
    _take([substitute])
    announce_lobby(lobby, LobbyNews.CHANGED)


def _means(lobby: rules.Lobby, waits: Mapping[int, float]) -> tuple[float, float | None, float]:
    sizes = [len(ticket.members) for ticket in lobby.tickets]
    return fmean([waits[ticket.id] for ticket in lobby.tickets], sizes), lobby.mean_ping, fmean(sizes)


def _take(tickets: Iterable[Entered]) -> None:
    ids, by_mail = [], []
    for each in tickets:
        ids.append(each.ticket.id)
        by_mail += [pk for pk, wishes in zip(each.member_ids, each.wishes, strict=True) if wishes.by_mail]
    for batch in batches(ids):
        Ticket.objects.filter(pk__in=batch).update(state=Ticket.State.MATCHED)
    schedule_mail(by_mail)


def _waited(ticket: rules.Ticket, now: datetime) -> float:
    return max(0, now.timestamp() - ticket.joined_at)
