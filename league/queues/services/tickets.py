"""Joining a queue, alone or in a party."""

from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager
from datetime import datetime
from math import ceil

from django.db import IntegrityError, transaction
from django.utils import timezone
from django.utils.translation import gettext as _
from django.utils.translation import gettext_noop

from league.core.models import Competition, Event, Participant, Player
from league.core.queries.calendar import day_of, end_of, start_of
from league.core.services import history
from league.core.services.locks import locked
from league.infra.batches import batches
from league.infra.db import writes
from league.infra.rate_limits import Limit
from league.queues.models import Queue, Ticket, TicketMember
from league.queues.models.ticket import new_party_code, typed_party_code
from league.queues.queries.conduct import conduct_of
from league.queues.queries.matcher_input import entered, facts_of
from league.queues.queries.permissions import has_used_code, latest_seat
from league.queues.queries.situation import was_just_unsuited
from league.queues.rules import Member, Wishes
from league.queues.rules.entry import check_ticket
from league.queues.rules.regions import read_ping
from league.queues.rules.wishes import check_together, fitted
from league.queues.services.locks import expiry, locked_queue
from ratings.errors import NotAllowed, Outdated, Refused
from ratings.events import Side

MOST_RATED_AT_ONCE = 32
"""Queue days for one party. More than this, as at midnight in a long queue, are left to a recalculation."""

Samples = Mapping[str, Sequence[float]]
"""Raw ping samples by region."""

JOINS = Limit("queue joins", 60, 10 * 60)


def join(queue: Queue, player: Player, wishes: Wishes, samples: Samples | None = None) -> Ticket:
    """Start searching alone."""
    JOINS.spend(player.pk)
    with locked_queue(queue) as queue:
        ticket = queue.tickets.create(
            state=Ticket.State.WAITING,
            joined_at=_waiting_since(queue, player),
            expires_at=expiry(queue),
            **_last_region(player),
        )
        _enter(ticket, player, wishes, samples)
    _record_day(queue, [player.pk])
    return ticket


def join_party(queue: Queue, player: Player, wishes: Wishes, samples: Samples | None = None, code: str = "") -> Ticket:
    """Without a code, start a new party. A code that the player has used before brings that party back."""
    JOINS.spend(player.pk)
    code = typed_party_code(code)
    with locked_queue(queue) as queue:
        parties = queue.tickets.live().exclude(code="")
        ticket = parties.filter(code=code).first() if code.isalnum() else None
        if ticket is None:
            if code and not has_used_code(player, queue, code):
                raise Refused(_("No party in this queue has that code."))
            ticket = queue.tickets.create(
                state=Ticket.State.FORMING, code=code or new_party_code(), expires_at=expiry(queue)
            )
        elif ticket.state != Ticket.State.FORMING:
            raise Outdated(_("That party has started its search already."))
        _enter(ticket, player, wishes, samples)
    return ticket


def start_search(queue: Queue, player: Player) -> None:
    """Any member can put their party in the queue."""
    with own_ticket(queue, player) as member:
        ticket = member.ticket
        if ticket.state != Ticket.State.FORMING:
            return
        members = list(ticket.members.filter(live=True).select_related("player"))
        for each in members:
            admit(each, ticket.queue)
        _check(ticket)
        Ticket.objects.filter(pk=ticket.pk).update(
            state=Ticket.State.WAITING,
            joined_at=_waiting_since(queue, player),
            expires_at=expiry(ticket.queue),
            **_last_region(player),
        )
    _record_day(ticket.queue, [each.player_id for each in members])


def change_wishes(queue: Queue, player: Player, changes: Mapping[str, object], samples: Samples | None = None) -> None:
    """The ticket keeps its waiting time, and its lifetime starts again."""
    with own_ticket(queue, player) as member:
        ticket, queue = member.ticket, member.ticket.queue
        if ticket.state == Ticket.State.MATCHED:
            raise Outdated(_("A match has been found for you already."))
        member.wishes = fitted(member.wishes._replace(**changes), queue.rules)
        _measure(member, samples, queue)
        member.save()
        _check(ticket)
        ticket.version, ticket.expires_at = ticket.version + 1, expiry(queue)
        ticket.save()


@contextmanager
def own_ticket(queue: Queue, player: Player) -> Iterator[TicketMember]:
    """The player's live place, under the queue's lock."""
    with locked_queue(queue) as queue:
        own = TicketMember.objects.filter(player=player, live=True, ticket__queue=queue)
        if not (member := own.select_related("ticket").first()):
            raise Outdated(_("You are not in this queue."))
        member.ticket.queue = queue
        yield member


def admit(member: TicketMember, queue: Queue) -> None:
    """Make the member live, with their rating and conduct as they are now."""
    player = member.player
    if not queue.is_open:
        raise Outdated(_("%(name)s is closed.") % {"name": queue})
    player.refresh_from_db(fields=["retired", "alias_of"])
    if player.is_team or player.alias_of_id:
        raise Refused(_("Only players can queue."))
    member.live = True
    try:
        with transaction.atomic():
            member.save()
    except IntegrityError:
        raise Outdated(_("%(name)s is in a queue or a match already.") % {"name": player}) from None
    # Check after saving, which waits for any other queue that is releasing them, perhaps with a penalty.
    conduct = conduct_of(player, queue)
    if conduct.bar:
        seconds = ceil((conduct.barred_until - timezone.now()).total_seconds()) if conduct.barred_until else 0
        wait = [_("Try again in %(seconds)s s.") % {"seconds": seconds}] if seconds else []
        raise NotAllowed(" ".join([_("%(name)s cannot queue.") % {"name": player}, conduct.bar, *wait]))
    member.facts = facts_of(player, queue, conduct, member.facts.pings)
    member.save(update_fields=["facts"])


def _enter(ticket: Ticket, player: Player, wishes: Wishes, samples: Samples | None) -> None:
    queue = ticket.queue
    member = TicketMember(
        ticket=ticket, player=player, wishes=fitted(wishes, queue.rules), facts=Member(0, 0, pings={})
    )
    _measure(member, samples, queue)
    admit(member, queue)
    _check(ticket)


def _measure(member: TicketMember, samples: Samples | None, queue: Queue) -> None:
    names = [region.name for region in queue.rules.regions]
    if not (samples and names):
        return
    if not samples.keys() <= set(names):
        raise Refused(_("Give pings only for these regions: %(names)s.") % {"names": ", ".join(names)})
    pings = {region: read_ping(each, queue.options) for region, each in samples.items()}
    member.facts = member.facts._replace(pings={region: ping.milliseconds for region, ping in pings.items()})
    member.high_latency = any(ping.high_latency for ping in pings.values())


def _check(ticket: Ticket) -> None:
    party = entered(ticket.members.filter(live=True))[ticket.pk]
    check_together(party.wishes)
    check_ticket(party.ticket, ticket.queue.rules)


def _waiting_since(queue: Queue, player: Player) -> datetime:
    """When the wait counts from: now, unless a change to the queue has just ended their last search."""
    last = TicketMember.objects.filter(player=player, live=False).select_related("ticket").last()
    is_back = last and last.ticket.queue_id == queue.pk and was_just_unsuited(last.ticket)
    return last.ticket.joined_at if last and is_back else timezone.now()


def _last_region(player: Player) -> dict[str, str]:
    seat = latest_seat(player)
    return {"last_region": seat.lobby.region if seat and seat.lobby.started_at else ""}


def _record_day(queue: Queue, players: Sequence[int]) -> None:
    """Record the day in the queue. Call it after releasing the queue's lock, since it may need the season's."""
    if queue.ranked_season:
        record_queue_day(queue.ranked_season, players)


def record_queue_day(competition: Competition, players: Sequence[int], at: datetime | None = None) -> None:
    """Store an event for each player who sat in a queue on this day, because decay depends on it.

    It takes no lock if they all have one already. Should two callers race, the engine counts the day once.
    """
    if not (competition.ruleset.engine.decay and (missing := _without_day(competition, players, at or timezone.now()))):
        return
    with locked(competition) as competition:
        if not competition.is_open:
            return
        at = at or timezone.now()
        shared = {"competition": competition, "kind": Event.Kind.QUEUE_DAY, "at": at, "day": day_of(at), "reason": ""}
        events = [Event(**shared, sides=(Side((pk,), place=1),)) for pk in missing]
        if len(events) <= MOST_RATED_AT_ONCE:
            for event in events:
                history.store(competition, event, gettext_noop("A day in the queue"))
        else:
            for event, pk in zip(events, writes.reserve_ids(Event, len(events)), strict=True):
                event.pk = pk
            history.store_events(competition, events, gettext_noop("A day in the queue"))


def _without_day(competition: Competition, players: Sequence[int], moment: datetime) -> list[int]:
    day = timezone.localdate(moment, timezone.get_default_timezone())
    that_day = Participant.objects.filter(
        competition=competition, at__range=(start_of(day), end_of(day)), event__kind=Event.Kind.QUEUE_DAY
    ).values_list("player", flat=True)
    recorded = {pk for batch in batches(players) for pk in that_day.filter(player__in=batch)}
    return [pk for pk in players if pk not in recorded]
