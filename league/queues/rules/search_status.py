"""What a ticket that is still waiting can be told."""

from bisect import bisect_right
from collections.abc import Mapping, Sequence
from enum import StrEnum
from math import ceil, inf
from typing import NamedTuple

from league.queues.rules.queues import Queue
from league.queues.rules.searches import Search
from league.queues.rules.tickets import Ticket


class HoldUp(StrEnum):
    PLAYERS = "players"
    """Too few are queueing."""
    SEARCHING = "searching"
    """Its turn has not come. This names no cause, because a watch is not public."""
    SERVER = "server"
    """No server within its reach is healthy."""
    REGION = "region"
    PLATFORM = "platform"
    RATING = "rating"
    OWN_WINDOW = "own_window"
    TIER = "tier"
    PARTIES = "parties"
    """The parties nearby do not add up to two teams."""
    ROLES = "roles"
    BALANCE = "balance"
    """The teams would be too far apart."""
    REMATCH = "rematch"
    """The only teams on offer have just played each other."""


class Leftover(NamedTuple):
    ticket: Ticket
    window: int | None
    """Rating points either way. None is no limit."""
    estimate: int
    """Seconds still to wait, roughly."""
    hold_up: HoldUp
    players_needed: int
    """How many more must join before any lobby is possible."""
    offer_cross_region: bool
    """It is time to offer to cancel, or to set `Ticket.cross_region`."""


class Crowd(NamedTuple):
    """The queue as a whole."""

    players: int
    longest_wait: float
    recent_waits: Sequence[float]
    """Shortest first."""


def describe(hold_ups: Mapping[Search, HoldUp], queue: Queue, recent_waits: Sequence[float]) -> list[Leftover]:
    longest_wait = max((search.waited for search in hold_ups), default=0)
    crowd = Crowd(sum(search.size for search in hold_ups), longest_wait, sorted(recent_waits))
    return [describe_one(search, hold_up, queue, crowd) for search, hold_up in hold_ups.items()]


def describe_one(search: Search, hold_up: HoldUp, queue: Queue, crowd: Crowd) -> Leftover:
    needed = max(0, queue.seats - crowd.players)
    time_to_fill = needed * max(crowd.longest_wait, queue.settings.assumed_wait) / max(crowd.players, 1)
    return Leftover(
        search.ticket,
        None if search.window == inf else int(search.window),
        max(1, ceil(_estimate(search, queue, crowd.recent_waits, time_to_fill))),
        HoldUp.PLAYERS if needed else hold_up,
        needed,
        _is_due_an_offer(search, queue),
    )


def _estimate(search: Search, queue: Queue, waits: Sequence[float], time_to_fill: float) -> float:
    """Estimate the wait from recent tickets that waited this long, or else the arrival rate, or else the next step."""
    waited = search.waited
    shorter = bisect_right(waits, waited)
    if shorter < len(waits):
        return waits[(shorter + len(waits)) // 2] - waited
    until_next_step = (step.after - waited for step in queue.steps(search.size) if step.after > waited)
    return time_to_fill or next(until_next_step, max(waited, queue.settings.assumed_wait))


def _is_due_an_offer(search: Search, queue: Queue) -> bool:
    has_decided = search.ticket.cross_region or search.ticket.region_locked
    return len(queue.regions) > 1 and not has_decided and search.waited >= queue.settings.cross_region_offer_after
