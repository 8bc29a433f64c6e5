"""Finding a solo player for a seat that opened early in a match."""

from collections.abc import Iterable, Sequence
from typing import NamedTuple

from league.queues.rules.parties import is_off_role
from league.queues.rules.queues import Queue
from league.queues.rules.regions import tolerates
from league.queues.rules.searches import Search
from league.queues.rules.settings import QueueSettings
from league.queues.rules.tickets import Ticket


class Seat(NamedTuple):
    id: int
    opened_at: float
    rating: int
    """Of the player who left."""
    role: str = ""
    region: str = ""
    lobby: tuple[Ticket, ...] = ()
    """The lobby's tickets, the leaver's included. Their own windows and crossplay choices still hold."""


class Backfill(NamedTuple):
    seat: Seat
    ticket: Ticket


def is_backfilled(started_at: float, left_at: float, settings: QueueSettings) -> bool:
    """Whether leaving at this point in a match opens a `Seat`."""
    return left_at - started_at <= settings.backfill_within


def has_lapsed(seat: Seat, now: float, settings: QueueSettings) -> bool:
    return now - seat.opened_at > settings.backfill_gives_up_after


def choose_substitute(seat: Seat, searches: Iterable[Search], queue: Queue, now: float) -> Search | None:
    """The one who ranks the role highest, then the one with the lowest ping, then the first in turn."""
    settings = queue.settings
    if has_lapsed(seat, now, settings):
        return None
    window, highest_ping = settings.backfill_window, settings.backfill_ping
    if now - seat.opened_at >= settings.backfill_widens_after:
        window, highest_ping = settings.wide_backfill_window, highest_ping + settings.wide_backfill_extra_ping
    lobby = [Search(ticket, queue, now) for ticket in seat.lobby]
    suitable = [
        search
        for search in searches
        if search.size == 1
        and abs(search.rating - seat.rating) <= min(window, search.own_window)
        and not is_off_role(search.ticket.members[0], seat.role, queue)
        and (not queue.regions or _is_near(search, seat.region, highest_ping, settings))
        and _is_welcome(search, lobby)
    ]

    def drawbacks(search: Search) -> tuple[int, float]:
        roles = search.ticket.members[0].roles
        return roles.index(seat.role) if seat.role in roles else 0, search.ticket.ping(seat.region) or 0

    return min(suitable, key=drawbacks, default=None)


def _is_near(search: Search, region: str, highest_ping: int, settings: QueueSettings) -> bool:
    ping = search.ticket.ping(region)
    if ping is None:
        return region in search.regions
    return ping <= highest_ping and tolerates(search.ticket, region, settings)


def _is_welcome(search: Search, lobby: Sequence[Search]) -> bool:
    return all(
        search.ticket.members[0].player not in other.ticket.players
        and abs(search.rating - other.rating) <= min(search.own_window, other.own_window)
        and (other.platforms == search.platforms or (other.ticket.crossplay and search.ticket.crossplay))
        for other in lobby
    )
