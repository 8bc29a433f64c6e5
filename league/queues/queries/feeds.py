"""What a queue's page watches. Each is as narrow as can be, so that a busy queue wakes only those concerned."""

from collections import defaultdict
from collections.abc import Collection
from datetime import datetime, timedelta
from functools import partial
from math import ceil
from typing import Any

from django.db.models import Exists, Func, OuterRef, QuerySet, Subquery
from django.utils import timezone

from league.core.models import Player
from league.infra.db.prepared import prepared
from league.infra.db.reads import raw_rows
from league.infra.live import Feed, Topic
from league.queues.models import Queue, Seat, Ticket, TicketMember
from league.queues.queries.permissions import with_crowds
from league.queues.queries.situation import Situation
from league.queues.rules.ready_check import Answer

# No feed follows estimates, the size of a large crowd, or a penalty that is lifted.
SECONDS_UNCHECKED, SECONDS_UNCHECKED_OUTSIDE = 120, 30
LOBBY_FACTS = ("state", "due_at", "server", "map", "match__status", "match__sides")
SEAT_FACTS = ("answer", "live", "pick", "map_vote", "wants_rematch", "votes_to_move", "vacancy", "due_at")


def set_up_of(queue: Queue) -> list[object]:
    return [queue.is_open, *(field.value_from_object(queue) for field in queue._meta.concrete_fields)]


@Feed
def queue_set_up(queues: Collection[int]) -> dict[int, Any]:
    return {queue.pk: set_up_of(queue) for queue in Queue.objects.filter(pk__in=queues).select_related("competition")}


@Feed
def queue_crowd(queues: Collection[int]) -> dict[int, int]:
    """How many are waiting, while they are too few for a match. Beyond that, nobody needs to hear of each one."""
    return {pk: min(crowd, 2 * team_size) for pk, team_size, crowd in _crowds(queues)}


@prepared
def _crowds(queues: Collection[int]) -> QuerySet[Queue, Any]:
    return with_crowds(Queue.objects.filter(pk__in=queues)).values_list("pk", "team_size", "crowd")  # type: ignore[misc]


@Feed
def queue_place(players: Collection[int]) -> dict[int, Any]:
    members = TicketMember.objects.filter(live=True, player__in=players)
    return {row[0]: row for row in members.values_list("player", "ticket", "ticket__state")}


@Feed
def queue_ticket(tickets: Collection[int]) -> dict[int, Any]:
    return {row[0]: row for row in _tickets(tickets)}


@prepared
def _tickets(tickets: Collection[int]) -> QuerySet[Ticket, Any]:
    size = TicketMember.objects.filter(ticket=OuterRef("pk")).values(size=Func("pk", function="COUNT"))
    return Ticket.objects.filter(pk__in=tickets).values_list("pk", "state", "version", "hold_up", Subquery(size))


@partial(Feed, is_told=True)
def match_found(players: Collection[int]) -> dict[int, int]:
    """The lobby that each has yet to accept. Their page can then offer it without fetching anything."""
    return dict(
        Seat.objects.filter(live=True, answer=Answer.PENDING, player__in=players).values_list("player", "lobby")
    )


@Feed
def queue_lobby(lobbies: Collection[int]) -> dict[int, Any]:
    # Someone who queues again ends the offer of a rematch.
    is_queueing = Exists(TicketMember.objects.filter(live=True, player=OuterRef("player")))
    facts = (*SEAT_FACTS, *(f"lobby__{name}" for name in LOBBY_FACTS))
    states = defaultdict(list)
    seats = Seat.objects.filter(lobby__in=lobbies).order_by("pk")
    for row in raw_rows(seats.values_list("lobby", *facts, is_queueing)):
        states[row[0]].append(row)
    return states


def topics_of(now: Situation, player: Player | None) -> list[Topic]:
    queue, ticket = now.queue, now.member and now.member.ticket_id
    topics = [queue_set_up.topic_at(queue.pk, set_up_of(queue))]
    if now.stage in ("out", "waiting"):
        topics.append(queue_crowd.topic(queue.pk))
    if player and now.stage in ("out", "elsewhere"):
        topics.append(queue_place.topic(player.pk))
    if player and ticket and now.stage in ("forming", "waiting"):
        topics += [queue_ticket.topic(ticket), match_found.topic_at(player.pk, None)]
    elif now.lobby:
        topics.append(queue_lobby.topic(now.lobby.pk))
    return topics


def seconds_unchanged(now: Situation) -> int:
    """For how long the page stays right if there is no news."""
    options, lobby, moments = now.queue.options, now.lobby, [now.conduct.barred_until]

    def after(start: datetime | None, *waits: int) -> list[datetime]:
        return [start + timedelta(seconds=wait) for wait in waits] if start else []

    if now.search and now.member:
        steps = [step.after for step in now.queue.rules.steps(len(now.party))]
        moments += after(now.member.ticket.joined_at, *steps, options.cross_region_offer_after)
    if lobby:
        moments += after(lobby.started_at, options.backfill_within) + after(lobby.ended_at, options.rematch_within)
    left = [(moment - timezone.now()).total_seconds() for moment in moments if moment]
    longest = SECONDS_UNCHECKED_OUTSIDE if now.stage == "out" else SECONDS_UNCHECKED
    return ceil(min([longest, *(each for each in left if each > 0)]))
