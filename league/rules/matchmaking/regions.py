"""Where a ticket may play, which depends on its pings, its wishes and how long it has waited."""

from collections.abc import Sequence
from math import inf
from typing import NamedTuple

from league.rules.matchmaking.schedules import Reach
from league.rules.matchmaking.settings import QueueSettings
from league.rules.matchmaking.tickets import Ticket

RETRY_FOR_OTHER_REGIONS = 3


class Region(NamedTuple):
    name: str
    continent: str = ""
    adjacent: tuple[str, ...] = ()
    """It is enough for one of two regions to name the other."""


def own_region(ticket: Ticket, regions: Sequence[Region]) -> Region | None:
    if chosen := next((region for region in regions if region.name == ticket.region), None):
        return chosen
    measured = [(ping, region) for region in regions if (ping := ticket.ping(region.name)) is not None]
    return min(measured)[1] if measured else None


def tolerates(ticket: Ticket, region: str, settings: QueueSettings) -> bool:
    """Whether its lock and its own ping limit allow the region. Nothing overrides these."""
    ping = ticket.ping(region) or 0
    if ticket.region_locked and (
        region != ticket.region or (ping > settings.lock_ping and not ticket.accepts_high_ping)
    ):
        return False
    return ticket.ping_limit is None or ping <= ticket.ping_limit


def reachable(
    ticket: Ticket, waited: float, reach: str, regions: Sequence[Region], settings: QueueSettings
) -> dict[str, float]:
    """The regions open to it now and its ping to each, best first. An unmeasured ping is 0."""
    own = own_region(ticket, regions)
    reach = _timed_reach(waited, settings) if reach == Reach.TIMED else reach
    preferred = preferred_region(ticket, waited, settings)
    measured = any(member.pings for member in ticket.members)
    found = []
    for region in regions:
        ping = ticket.ping(region.name)
        if own is None or ticket.region_locked or ticket.cross_region:
            allowed = True
        elif ping is None:
            allowed = region is own or (not measured and (region.name == preferred or _within(reach, own, region)))
        elif region.name == preferred or _within(reach, own, region):
            allowed = ping <= _highest_ping(ticket, reach, region is own, settings)
        else:
            allowed = ticket.retries >= RETRY_FOR_OTHER_REGIONS and ping <= settings.retry_ping
        if allowed and tolerates(ticket, region.name, settings):
            found.append((region.name != preferred, region is not own, ping or 0, region.name))
    return {name: ping for _, _, ping, name in sorted(found)}


def preferred_region(ticket: Ticket, waited: float, settings: QueueSettings) -> str:
    return ticket.last_region if waited < settings.last_region_seconds else ""


def needs_near_teammate(ticket: Ticket, region: str, regions: Sequence[Region], settings: QueueSettings) -> bool:
    """Whether it is so far away that it plays there only beside someone within `teammate_ping`."""
    if ticket.region_locked or ticket.cross_region or (ticket.ping(region) or 0) <= settings.far_ping:
        return False
    own = own_region(ticket, regions)
    return own is not None and own.name != region


def _timed_reach(waited: float, settings: QueueSettings) -> Reach:
    if waited < settings.adjacent_after:
        return Reach.OWN
    return Reach.ADJACENT if waited < settings.anywhere_after else Reach.ANYWHERE


def _within(reach: str, own: Region, other: Region) -> bool:
    if other is own or reach == Reach.ANYWHERE:
        return True
    if reach == Reach.ADJACENT:
        return other.name in own.adjacent or own.name in other.adjacent
    return reach == Reach.CONTINENT and own.continent == other.continent


def _highest_ping(ticket: Ticket, reach: str, is_own: bool, settings: QueueSettings) -> float:
    if reach != Reach.ANYWHERE and not ticket.accepts_high_ping:
        return settings.fair_ping
    return inf if is_own else settings.carried_ping
