"""What a ticket must satisfy to enter a queue."""

from league.rules.matchmaking.parties import widest_spread
from league.rules.matchmaking.queues import Queue
from league.rules.matchmaking.regions import tolerates
from league.rules.matchmaking.tickets import Ticket
from ratings.errors import Refused


def check_ticket(ticket: Ticket, queue: Queue) -> None:
    _check_party(ticket, queue)
    if queue.roles:
        _check_names("role", {name for each in ticket.members for name in each.roles}, list(queue.lineups.bits))
    if queue.platforms:
        platforms = {member.platform for member in ticket.members}
        _check_names("platform", platforms, list(queue.platforms))
        if len(platforms) > 1 and not ticket.crossplay:
            raise Refused("A party on more than one platform needs crossplay.")
    if queue.regions:
        _check_regions(ticket, queue)


def _check_party(ticket: Ticket, queue: Queue) -> None:
    size = len(ticket.members)
    if not 1 <= size <= queue.team_size or len(set(ticket.players)) < size:
        raise Refused(f"A party here has from 1 to {queue.team_size} different players.")
    ratings = [member.rating for member in ticket.members]
    spread, widest = max(ratings) - min(ratings), widest_spread(size, queue.settings)
    if widest is not None and spread > widest:
        raise Refused(f"The ratings in a party of {size} can be at most {widest} apart, and yours are {spread} apart.")


def _check_regions(ticket: Ticket, queue: Queue) -> None:
    regions, settings = [region.name for region in queue.regions], queue.settings
    chosen = {ticket.region} if ticket.region or ticket.region_locked else set()
    _check_names("region", chosen.union(*(member.pings for member in ticket.members)), regions)
    if ticket.region_locked and not tolerates(ticket._replace(ping_limit=None), ticket.region, settings):
        raise Refused(f"Your ping to {ticket.region} is above {settings.lock_ping} ms. Accept a high ping to lock it.")
    if not any(tolerates(ticket, region, settings) for region in regions):
        raise Refused(f"No region open to you is within your ping limit of {ticket.ping_limit} ms.")


def _check_names(noun: str, given: set[str], known: list[str]) -> None:
    if not given.issubset(known):
        raise Refused(f"The {noun} must be one of {', '.join(known)}.")
