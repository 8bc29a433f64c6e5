"""What a ticket must satisfy to enter a queue, and how long it waits before its search starts.

Lower priority is a delay. Merely serving a ticket later would not do: in a busy queue, someone else's lobby would pick
it up at once.
"""

from collections.abc import Sequence

from league.queues.rules.parties import role_swaps, spans_many_tiers, widest_spread
from league.queues.rules.queues import Queue
from league.queues.rules.regions import tolerates
from league.queues.rules.settings import QueueSettings
from league.queues.rules.tickets import Ticket
from ratings.errors import Refused
from ratings.translation import gettext as _


def check_ticket(ticket: Ticket, queue: Queue) -> None:
    _check_party(ticket, queue)
    if queue.roles:
        roles = {name for each in ticket.members for name in each.roles}
        _check_names(roles, list(queue.lineups.bits), _("The role must be one of %(names)s."))
    if queue.platforms:
        platforms = {member.platform for member in ticket.members}
        _check_names(platforms, queue.platforms, _("The platform must be one of %(names)s."))
        if len(platforms) > 1 and not ticket.crossplay:
            raise Refused(_("A party on more than one platform needs crossplay."))
    if queue.regions:
        _check_regions(ticket, queue)


def _check_party(ticket: Ticket, queue: Queue) -> None:
    size = len(ticket.members)
    if not 1 <= size <= queue.team_size or len(set(ticket.players)) < size:
        raise Refused(_("A party here has from 1 to %(size)s different players.") % {"size": queue.team_size})
    ratings = [member.rating for member in ticket.members]
    spread, widest = max(ratings) - min(ratings), widest_spread(size, queue.settings)
    if widest is not None and spread > widest:
        raise Refused(
            _("The ratings in a party of %(size)s can be at most %(widest)s apart, and yours are %(spread)s apart.")
            % {"size": size, "widest": widest, "spread": spread}
        )


def _check_regions(ticket: Ticket, queue: Queue) -> None:
    regions, settings = [region.name for region in queue.regions], queue.settings
    chosen = {ticket.region} if ticket.region or ticket.region_locked else set()
    named = chosen.union(*(member.pings for member in ticket.members))
    _check_names(named, regions, _("The region must be one of %(names)s."))
    if ticket.region_locked and not tolerates(ticket._replace(ping_limit=None), ticket.region, settings):
        raise Refused(
            _("Your ping to %(region)s is above %(limit)s ms. Accept a high ping to play only there.")
            % {"region": ticket.region, "limit": settings.lock_ping}
        )
    if not any(tolerates(ticket, region, settings) for region in regions):
        raise Refused(
            _("No region open to you is within your ping limit of %(limit)s ms.") % {"limit": ticket.ping_limit}
        )


def _check_names(given: set[str], known: Sequence[str], refusal: str) -> None:
    if not given.issubset(known):
        raise Refused(refusal % {"names": ", ".join(known)})


def conduct_cost(ticket: Ticket, settings: QueueSettings) -> float:
    """The conduct cost of the ticket's worst member, from 0 for a clean record to 1."""
    costs = [
        member.reports * settings.report_conduct + member.penalties * settings.penalty_conduct
        for member in ticket.members
    ]
    return min(1, max(costs))


def slowdown(ticket: Ticket, queue: Queue) -> float:
    """How many times the usual wait this ticket should expect."""
    settings, members = queue.settings, ticket.members
    factor = 1 + (settings.conduct_slowdown - 1) * conduct_cost(ticket, settings)
    if any(member.low_priority for member in members):
        factor *= settings.low_priority_slowdown
    elif any(member.watched for member in members):
        factor *= settings.watch_slowdown
    if len(members) == 1:
        return factor
    if spans_many_tiers(members, settings):
        factor /= settings.wide_party_priority
    if role_swaps(members, queue):
        factor /= settings.uncovered_role_priority
    return factor


def delay(ticket: Ticket, queue: Queue, usual_wait: float) -> float:
    return min((slowdown(ticket, queue) - 1) * usual_wait, queue.settings.longest_delay)
