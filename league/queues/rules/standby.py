"""Moving a live match off a server that has turned bad."""

from collections.abc import Callable, Iterable, Sequence
from itertools import takewhile
from typing import NamedTuple

from league.queues.rules.costs import mean
from league.queues.rules.queues import Queue
from league.queues.rules.regions import tolerates
from league.queues.rules.servers import Fleet, Server
from league.queues.rules.settings import QueueSettings
from league.queues.rules.tickets import Ticket


class Reading(NamedTuple):
    at: float
    ping_rise: float
    """Milliseconds above the ping at the start of the match."""
    loss: float
    """The share of packets lost."""


Readings = tuple[Reading, ...]


def with_reading(readings: Readings, reading: Reading, settings: QueueSettings) -> Readings:
    """Add a reading. Keep just enough to show how long trouble has lasted, and drop any from before a gap."""
    span = max(settings.ping_rise_seconds, settings.packet_loss_seconds)
    if readings and reading.at - readings[-1].at > settings.server_silence:
        return (reading,)
    recent = sum(each.at > reading.at - span for each in readings)
    return (*readings[-recent - 1 :], reading)


def needs_standby(readings: Iterable[Reading], settings: QueueSettings) -> bool:
    latest_first = sorted(readings, reverse=True)

    def has_lasted(seconds: int, is_bad: Callable[[Reading], bool]) -> bool:
        run = list(takewhile(is_bad, latest_first))
        return bool(run) and run[0].at - run[-1].at >= seconds

    slow = has_lasted(settings.ping_rise_seconds, lambda reading: reading.ping_rise > settings.ping_rise)
    return slow or has_lasted(settings.packet_loss_seconds, lambda reading: reading.loss > settings.packet_loss)


def choose_standby(
    current: Server, servers: Iterable[Server], tickets: Sequence[Ticket], votes_to_move: int, queue: Queue, now: float
) -> int | None:
    """A server in the same region, unless most of the lobby wants another or none there can keep up."""
    settings = queue.settings
    too_late = settings.missed_ticks * 1000 / settings.tick_rate
    fleet = Fleet([each for each in servers if each.id != current.id and each.tick_delay < too_late], now, queue)
    home = current.region if queue.regions else ""
    others = [
        region.name
        for region in queue.regions
        if region.name != home and all(tolerates(ticket, region.name, settings) for ticket in tickets)
    ]
    others.sort(key=lambda region: mean([ticket.ping(region) or settings.far_ping for ticket in tickets]))
    has_majority = 2 * votes_to_move > sum(len(ticket.members) for ticket in tickets)
    regions = [*others, home] if has_majority else [home, *others]
    return next((fleet.assign(region) for region in regions if fleet.serves(region)), None)
