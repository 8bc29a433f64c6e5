"""A party's rating, and what counts against it."""

from collections.abc import Sequence
from statistics import fmean
from typing import NamedTuple

from league.queues.rules.queues import Queue
from league.queues.rules.settings import QueueSettings
from league.queues.rules.tickets import Member, Ticket


class Swap(NamedTuple):
    """An offer: the party would fit a team if this player took this role."""

    player: int
    role: str


def party_rating(members: Sequence[Member], settings: QueueSettings) -> float:
    ratings = [member.rating for member in members]
    if settings.party_rating == "mean" or len(ratings) == 1:
        return sum(ratings) / len(ratings)
    highest = max(ratings)
    return (highest + (sum(ratings) - highest) / (len(ratings) - 1) / 2) / 1.5


def team_gap(teams: Sequence[Sequence[Ticket]], settings: QueueSettings) -> float:
    first, second = (
        fmean([party_rating(each.members, settings) for each in team], [len(each.members) for each in team])
        for team in teams
    )
    return abs(first - second)


def widest_spread(party_size: int, settings: QueueSettings) -> int | None:
    if not settings.cap_party_spread:
        return None
    return {2: settings.duo_spread, 3: settings.trio_spread}.get(party_size, settings.party_spread)


def spans_many_tiers(members: Sequence[Member], settings: QueueSettings) -> bool:
    """Such a party is warned, and has lower priority."""
    tiers = [member.tier for member in members]
    return max(tiers) - min(tiers) + 1 > settings.party_tiers


def role_swaps(members: Sequence[Member], queue: Queue) -> list[Swap]:
    """Empty unless the party's own choices leave a role that no teammates could cover."""
    if not queue.roles or not 1 < len(members) <= queue.team_size:
        return []
    lineups, rankings = queue.lineups, [member.roles for member in members]
    sufficient = lineups.is_self_sufficient(rankings)
    if not lineups.unseated_in_team(map(lineups.accepted, rankings), sufficient):
        return []
    roles = lineups.assign(rankings, [lineups.any_role] * len(members), sufficient)
    return [
        Swap(each.player, role.name)
        for each, role in zip(members, roles, strict=True)
        if is_off_role(each, role.name, queue)
    ]


def is_off_role(member: Member, role: str, queue: Queue) -> bool:
    lineups = queue.lineups
    return role in lineups.bits and not lineups.accepted(member.roles) & lineups.bits[role]
