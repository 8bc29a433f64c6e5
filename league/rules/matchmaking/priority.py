"""Lower priority is a delay before a ticket's search starts.

Serving a ticket later would not be enough: in a busy queue someone else's lobby would pick it up at once.
"""

from league.rules.matchmaking.parties import role_swaps, spans_many_tiers
from league.rules.matchmaking.queues import Queue
from league.rules.matchmaking.settings import QueueSettings
from league.rules.matchmaking.tickets import Ticket


def conduct_cost(ticket: Ticket, settings: QueueSettings) -> float:
    """That of its worst member, from 0 for a clean record to 1."""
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
