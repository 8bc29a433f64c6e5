"""How one possible lobby compares with another."""

from collections.abc import Iterable, Mapping, Sequence
from enum import IntEnum
from operator import sub

from league.queues.rules.parties import is_off_role
from league.queues.rules.queues import Queue
from league.queues.rules.roles import Role
from league.queues.rules.searches import Search
from league.queues.rules.settings import QueueSettings

Sides = tuple[list[Search], list[Search]]


class Pairing(IntEnum):
    """Each team's largest party against the other's, in order of preference."""

    EQUAL_PARTIES = 0
    SMALLER_PARTIES = 1
    PARTY_AGAINST_SOLOS = 2
    ALL_SOLOS = 3


def pairing(sides: Sides) -> Pairing:
    smaller, larger = sorted([max([search.size for search in side]) for side in sides])
    if smaller == 1:
        return Pairing.ALL_SOLOS if larger == 1 else Pairing.PARTY_AGAINST_SOLOS
    return Pairing.EQUAL_PARTIES if smaller == larger else Pairing.SMALLER_PARTIES


def pings(searches: Iterable[Search], region: str) -> list[float]:
    """Of the players who have measured theirs."""
    return [each.pings[region] for search in searches for each in search.ticket.members if region in each.pings]


def mean(values: Sequence[float]) -> float:
    return sum(values) / len(values) if values else 0


def latency_cost(measured: Sequence[float], settings: QueueSettings) -> float:
    surcharge = settings.fair_ping_cost if max(measured, default=0) > settings.ideal_ping else 0
    return settings.latency_weight * mean(measured) / settings.far_ping + surcharge


def lobby_cost(sides: Sides, gap: float, measured: Sequence[float], queue: Queue) -> float:
    settings, everyone = queue.settings, sides[0] + sides[1]
    ratings = [rating for search in everyone for rating in search.ratings]
    skill = (gap / settings.gap_scale + (max(ratings) - min(ratings)) / settings.spread_scale) / 2
    first, second = (sorted([search.size for search in side for _ in search.ratings]) for side in sides)
    mismatch = sum(map(abs, map(sub, first, second))) / queue.team_size**2
    conduct = sum([search.conduct * search.size for search in everyone]) / queue.seats
    return (
        settings.skill_weight * skill
        + latency_cost(measured, settings)
        + settings.party_weight * mismatch
        + settings.conduct_weight * conduct
    )


def role_cost(sides: Sides, roles: Mapping[int, Role], retries: int, queue: Queue) -> float:
    """For too many players outside their chosen roles, and for one team being stronger in the rarer roles."""
    settings = queue.settings
    teams = [[member for search in side for member in search.ticket.members] for side in sides]
    off_role = sum([is_off_role(each, roles[each.player].name, queue) for team in teams for each in team])
    preference = float((queue.seats - off_role) / queue.seats < settings.chosen_role_share)
    if retries:
        preference *= 1 - settings.retry_role_discount
    first, second = (sum([roles[each.player].weight * abs(each.rating) for each in team]) for team in teams)
    return settings.role_weight * (preference + abs(first - second) / max(first, second, 1))


def cost_beside(anchor: Search, other: Search, region: str, settings: QueueSettings) -> float:
    """Estimate what `other` would add to the cost of the anchor's lobby, so that the best are tried first."""
    cost = settings.skill_weight * abs(other.rating - anchor.rating) / settings.spread_scale / 2
    if other.conduct:
        cost += settings.conduct_weight * other.conduct
    return cost + latency_cost([other.regions[region]], settings) if region else cost
