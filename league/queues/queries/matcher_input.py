"""Stored tickets, seats and servers as the matcher takes them."""

from collections import defaultdict
from collections.abc import Iterable, Mapping
from datetime import datetime, timedelta
from itertools import groupby
from operator import itemgetter
from typing import Any, NamedTuple

from django.db.models import Count, Exists, OuterRef, QuerySet
from django.utils import timezone

from league.core.models import Competition, Event, Player
from league.core.queries.calendar import day_of
from league.core.queries.results import history_of
from league.core.queries.states import lineup_at
from league.infra.db.prepared import prepared
from league.queues import rules
from league.queues.models import GameServer, Lobby, Queue, Seat, Ticket, TicketMember
from league.queues.queries.conduct import Conduct
from league.queues.rules import Member
from league.queues.rules.entry import check_ticket
from league.queues.rules.wishes import make_ticket
from ratings.errors import Refused
from ratings.tiers import tier_shown

RECENT_LOBBIES = 20
RECENT = timedelta(hours=1)
UNRATED = 1500
"""Everyone's rating in a queue without a season."""
SWING_MATCHES = 10


class Entered(NamedTuple):
    """A ticket, with what it takes to store a decision about it."""

    ticket: rules.Ticket
    version: int
    hold_up: str
    member_ids: tuple[int, ...]
    wishes: tuple[rules.Wishes, ...]


def entered(members: QuerySet[TicketMember]) -> dict[int, Entered]:
    """These members' tickets by id, in one query."""
    return _by_ticket(_rows_of(members))


def entered_as(ticket: Ticket) -> Entered:
    return _by_ticket(_live_rows(ticket.pk))[ticket.pk]


@prepared
def _live_rows(ticket: int) -> QuerySet[TicketMember, Any]:
    return _rows_of(TicketMember.objects.filter(ticket=ticket, live=True))


def _rows_of(members: QuerySet[TicketMember]) -> QuerySet[TicketMember, Any]:
    return members.order_by("ticket_id", "pk").values_list(
        "ticket_id", "pk", "player_id", "facts", "wishes",
        "ticket__joined_at", "ticket__retries", "ticket__last_region", "ticket__version", "ticket__hold_up",
    )  # fmt: skip


def _by_ticket(rows: Iterable[Any]) -> dict[int, Entered]:
    found = {}
    for pk, party in groupby(rows, itemgetter(0)):
        _, ids, players, facts, wishes, *shared = zip(*party, strict=True)
        joined_at, retries, last_region, version, hold_up = [column[0] for column in shared]
        people = [
            each._replace(player=player, roles=wish.roles, platform=wish.platform)
            for player, each, wish in zip(players, facts, wishes, strict=True)
        ]
        ticket = make_ticket(pk, people, wishes, joined_at.timestamp(), retries, last_region)
        found[pk] = Entered(ticket, version, hold_up, ids, wishes)
    return found


def unsuited(queue: Queue, members: QuerySet[TicketMember]) -> list[int]:
    """Those of these members' tickets that could not join the queue as it is now."""
    refused = []
    for pk, each in entered(members).items():
        try:
            check_ticket(each.ticket, queue.rules)
        except Refused:
            refused.append(pk)
    return refused


def waiting_members(queue: Queue | OuterRef) -> QuerySet[TicketMember]:
    waiting = {"ticket__queue": queue, "ticket__ended_at": None, "ticket__state": Ticket.State.WAITING}
    return TicketMember.objects.filter(live=True, **waiting)


def tickets_in(lobby: Lobby) -> tuple[rules.Ticket, ...]:
    return tuple(each.ticket for each in entered(TicketMember.objects.filter(seats__lobby=lobby)).values())


def recent_waits(queue: Queue, now: datetime) -> list[float]:
    return _waits_since(queue, now - RECENT)


@prepared
def _waits_since(queue: Queue, since: datetime) -> QuerySet[Seat, float]:
    lobbies = queue.lobbies.filter(created_at__gte=since, rematches=0).order_by("-created_at")
    return Seat.objects.filter(lobby__in=lobbies[:RECENT_LOBBIES]).values_list("wait", flat=True)


def recent_matches(queue: Queue, now: datetime) -> list[rules.RecentMatch]:
    since = now - timedelta(seconds=queue.options.rematch_wait)
    # Given the queue as well, SQLite would start from every lobby that it has had.
    ended = Lobby.objects.filter(ended_at__gt=since, state=Lobby.State.FINISHED).values_list("pk", "queue")
    lobbies = [pk for pk, owner in ended if owner == queue.pk]
    teams: defaultdict[tuple[int, Any], tuple[list[int], list[int]]] = defaultdict(lambda: ([], []))
    seats = Seat.objects.filter(lobby__in=lobbies, answer="accepted")
    for lobby, ended_at, side, player in seats.values_list("lobby", "lobby__ended_at", "side", "player"):
        teams[lobby, ended_at][side].append(player)
    return [rules.RecentMatch(sides, ended_at.timestamp()) for (_, ended_at), sides in teams.items()]


def vacancies(queue: Queue) -> QuerySet[Seat]:
    # With a join, SQLite would start from every lobby that the queue has had.
    here = Exists(queue.lobbies.filter(pk=OuterRef("lobby")))
    return Seat.objects.filter(here, due_at__isnull=False, vacancy=Seat.Vacancy.OPEN)


def open_seats(queue: Queue) -> list[rules.Seat]:
    return [
        rules.Seat(seat.pk, seat.left_at.timestamp(), seat.rating, seat.role, seat.lobby.region, tickets_in(seat.lobby))
        for seat in vacancies(queue).select_related("lobby")
        if seat.left_at
    ]


def fleet_of(queue: Queue) -> list[rules.Server]:
    if not (servers := list(queue.servers.all())):
        return []
    hosting = dict(queue.lobbies.filter(ended_at=None).values_list("server").annotate(Count("pk")))
    return [as_server(server, hosting.get(server.pk, 0)) for server in servers]


def as_server(server: GameServer, lobbies: int = 0) -> rules.Server:
    return rules.Server(
        server.pk,
        server.region,
        server.reported_at.timestamp() if server.reported_at else None,
        server.score,
        server.benched_until.timestamp(),
        server.failed_connections,
        server.tick_delay,
        lobbies,
    )


def facts_of(player: Player, queue: Queue, conduct: Conduct, pings: Mapping[str, float]) -> Member:
    member = _rated(player, queue.competition) if queue.competition else Member(0, UNRATED)
    return member._replace(
        pings=dict(pings),
        reports=conduct.reports,
        penalties=conduct.penalties,
        watched=conduct.watched,
        low_priority=conduct.low_priority,
    )


def _rated(player: Player, season: Competition) -> Member:
    now, system = timezone.now(), season.ruleset.engine
    state = lineup_at(season, [player.pk], now).states[player.pk]
    rating = system.rating_on(day_of(now), state)
    played = history_of(player.pk, season).filter(event__kind=Event.Kind.MATCH, event__status=Event.Status.FINAL)
    ledger = played.values_list("event__ledger__entries", flat=True)[:SWING_MATCHES]
    earlier = [entry.before.rating for entries in ledger for entry in entries or () if entry.player == player.pk]
    swing = max([rating, *earlier]) - min([rating, *earlier])
    tier = tier_shown(season.tiers, state, rating)
    return Member(0, rating, tier, bool(system.placement(state)), state.streak, swing)
