"""Where a ticket may play, which depends on its pings, its wishes and how long it has waited."""

from collections.abc import Sequence
from math import inf
from statistics import fmean, median, pvariance
from typing import NamedTuple

from league.queues.rules.settings import QueueSettings
from league.queues.rules.tickets import Ticket
from league.queues.rules.widening import Reach
from ratings.errors import Refused
from ratings.translation import gettext as _

MAX_SAMPLES = 50
MAX_PING = 10_000
RETRY_FOR_OTHER_REGIONS = 3


class Ping(NamedTuple):
    milliseconds: float
    high_latency: bool


def read_ping(samples: Sequence[float], settings: QueueSettings) -> Ping:
    """`samples` are for one region, oldest first. Only the latest `ping_samples` set the figure."""
    if not 0 < len(samples) <= MAX_SAMPLES or not all(0 <= sample <= MAX_PING for sample in samples):
        raise Refused(
            _("Give 1 to %(count)s ping samples for a region, each from 0 to %(limit)s ms.")
            % {"count": MAX_SAMPLES, "limit": MAX_PING}
        )
    steady = sorted(_without_spikes(samples[-settings.ping_samples :], settings))
    jittery = len(steady) > 2 and pvariance(steady) > settings.ping_variance
    return Ping(fmean(steady[1:-1]) if jittery else median(steady), _has_sustained_rise(samples, settings))


def _without_spikes(samples: Sequence[float], settings: QueueSettings) -> list[float]:
    usual = median(samples)

    def is_spike(index: int) -> bool:
        recovered = [abs(each - usual) <= settings.spike_recovery for each in samples[index + 1 : index + 3]]
        return samples[index] - usual >= settings.spike and recovered == [True, True]

    return [sample for index, sample in enumerate(samples) if not is_spike(index)]


def _has_sustained_rise(samples: Sequence[float], settings: QueueSettings) -> bool:
    # Compare the run with the samples before it. Three of five can never be above the median of all five.
    run = settings.high_latency_samples
    return any(
        min(samples[start : start + run]) - median(samples[:start]) >= settings.high_latency_rise
        for start in range(1, len(samples) - run + 1)
    )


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
    """Whether the ticket's chosen region and its own ping limit allow this region. Nothing overrides these."""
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
