"""Turning tickets that fit each other into a lobby: a region, two teams, roles and perhaps a handicap."""

from collections.abc import Collection, Sequence
from itertools import islice
from math import inf
from operator import attrgetter
from typing import NamedTuple

from league.queues.rules import costs
from league.queues.rules.costs import Pairing, Sides
from league.queues.rules.queues import Queue
from league.queues.rules.ready_check import Fixture, fixture
from league.queues.rules.regions import needs_near_teammate, preferred_region
from league.queues.rules.roles import Role
from league.queues.rules.search_status import HoldUp
from league.queues.rules.searches import Search, unseated_in_lobby, unseated_in_team
from league.queues.rules.settings import QueueSettings, progress
from league.queues.rules.splits import Objection, Splitter, Teams
from league.queues.rules.tickets import Ticket
from league.queues.rules.widening import Tiers


class Lobby(NamedTuple):
    teams: tuple[tuple[Ticket, ...], tuple[Ticket, ...]]
    """The stronger team comes first, unless that is an advantage which the weaker team can have instead."""
    gap: float
    """Between the teams' mean ratings."""
    handicap: float
    """What the second team is given: 0.05 is 5%."""
    roles: dict[int, str]
    """By player. Empty if the queue has no roles."""
    region: str
    mean_ping: float | None
    server: int | None = None

    @property
    def tickets(self) -> tuple[Ticket, ...]:
        return self.teams[0] + self.teams[1]


class Rank(NamedTuple):
    """Of two lobbies, the one with the lesser rank is preferred."""

    pairing: Pairing
    lopsided_pings: bool
    cost: float
    mean_ping: float
    platforms: int


class Option(NamedTuple):
    rank: Rank
    lobby: Lobby
    searches: Sequence[Search]


def handicap(gap: float, settings: QueueSettings) -> float:
    if gap <= settings.handicap_gap:
        return 0
    rise = progress(gap, settings.handicap_gap, settings.full_handicap_gap)
    return round(settings.handicap + (settings.full_handicap - settings.handicap) * rise, 4)


class Arrangement:
    """The lobby that some searches would make. The one that has waited longest sets its terms."""

    def __init__(self, searches: Sequence[Search], queue: Queue, recent: Collection[Fixture]) -> None:
        self.searches = sorted(searches, key=attrgetter("size"))
        self.queue, self.settings, self.recent = queue, queue.settings, recent
        self.oldest = min(searches, key=attrgetter("seniority"))
        self.region = self._choose_region() if queue.regions else ""
        self.allowed_gap = inf if self.oldest.step.gap is None else self.oldest.step.gap
        in_placement = any(member.in_placement for search in searches for member in search.ticket.members)
        self.gap_without_handicap = self.settings.handicap_gap if in_placement and self.oldest.step.handicaps else inf

    def best(self, splits_compared: int) -> Option | HoldUp:
        """With roles, splits that are nearly as even compete on cost, which has the teams' weighted role scores."""
        searches = self.searches
        splits = Splitter(
            [search.ratings for search in searches],
            [round(search.rating * search.size) for search in searches],
            self._object_to,
            unavoidable=(0, False, unseated_in_lobby(searches, self.queue) if self.queue.roles else 0),
            largest_gap=min(self.allowed_gap, self.gap_without_handicap),
        ).near_best(self.settings.role_balance_gap)
        best = next(splits)
        if best.objection[0]:
            return self._faults(self._sides(best.teams), best.gap)[0]
        rivals = islice(splits, splits_compared - 1 if self.queue.roles else 0)
        return min(
            [self._option(self._sides(each.teams), each.gap) for each in (best, *rivals)], key=attrgetter("rank")
        )

    def _choose_region(self) -> str:
        preferred = preferred_region(self.oldest.ticket, self.oldest.waited, self.settings)
        shared = [name for name in self.oldest.regions if all(name in search.regions for search in self.searches)]

        def drawbacks(region: str) -> tuple[bool, bool, int, float]:
            measured = costs.pings(self.searches, region)
            too_far = max(measured, default=0) > self.settings.far_ping
            return too_far, region != preferred, -len(measured), costs.latency_cost(measured, self.settings)

        return min(shared, key=drawbacks)

    def _sides(self, teams: Teams) -> Sides:
        return [self.searches[index] for index in teams[0]], [self.searches[index] for index in teams[1]]

    def _object_to(self, teams: Teams, gap: float) -> Objection:
        sides = self._sides(teams)
        off_role = sum([unseated_in_team(side, self.queue) for side in sides]) if self.queue.roles else 0
        return len(self._faults(sides, gap)), self._has_lopsided_pings(sides), off_role

    def _faults(self, sides: Sides, gap: float) -> list[HoldUp]:
        """The hard rules that this split breaks."""
        faults = []
        for side in sides:
            if self.queue.roles:
                faults += [HoldUp.ROLES] * unseated_in_team(side, self.queue, filling=True)
            if self.oldest.step.tiers == Tiers.ONE_MIXED_PARTY and sum(each.tier is None for each in side) > 1:
                faults.append(HoldUp.TIER)
            if self.region and self._is_stranded(side):
                faults.append(HoldUp.REGION)
        if (
            self.recent
            and fixture(*([p for each in side for p in each.ticket.players] for side in sides)) in self.recent
        ):
            faults.append(HoldUp.REMATCH)
        allowed = self.allowed_gap
        if allowed < inf and costs.pairing(sides) == Pairing.PARTY_AGAINST_SOLOS:
            allowed *= self.settings.party_against_solos_gap
        if gap > min(allowed, self.gap_without_handicap):
            faults.append(HoldUp.BALANCE)
        return faults

    def _is_stranded(self, side: Sequence[Search]) -> bool:
        if min(costs.pings(side, self.region), default=0) <= self.settings.teammate_ping:
            return False
        return any(needs_near_teammate(each.ticket, self.region, self.queue.regions, self.settings) for each in side)

    def _has_lopsided_pings(self, sides: Sides) -> bool:
        if not self.region or self.oldest.waited < self.settings.ping_parity_after:
            return False
        first, second = (costs.pings(side, self.region) for side in sides)
        return bool(first and second) and abs(costs.mean(first) - costs.mean(second)) > self.settings.ping_parity

    def _assign_roles(self, side: Sequence[Search]) -> dict[int, Role]:
        side = sorted(side, key=attrgetter("seniority"))
        members = [member for search in side for member in search.ticket.members]
        roles = self.queue.lineups.assign(
            [member.roles for member in members],
            [mask for search in side for mask in search.allowed_roles],
            sum([search.self_sufficient for search in side]),
        )
        return {member.player: role for member, role in zip(members, roles, strict=True)}

    def _option(self, sides: Sides, gap: float) -> Option:
        measured = costs.pings(self.searches, self.region)
        cost = costs.lobby_cost(sides, gap, measured, self.queue)
        roles = {}
        if self.queue.roles:
            roles = self._assign_roles(sides[0]) | self._assign_roles(sides[1])
            cost += costs.role_cost(sides, roles, self.oldest.ticket.retries, self.queue)
        stronger, weaker = sorted(sides, key=lambda side: -sum([search.rating * search.size for search in side]))
        given = handicap(gap, self.settings) if self.oldest.step.handicaps else 0
        first, second = (weaker, stronger) if self.queue.favours_first_team and not given else (stronger, weaker)
        lobby = Lobby(
            (tuple([search.ticket for search in first]), tuple([search.ticket for search in second])),
            gap,
            given,
            {player: role.name for player, role in roles.items()},
            self.region,
            costs.mean(measured) if measured else None,
        )
        platforms = len({platform for search in self.searches for platform in search.platforms})
        rank = Rank(
            costs.pairing(sides), self._has_lopsided_pings(sides), round(cost, 9), costs.mean(measured), platforms
        )
        return Option(rank, lobby, self.searches)
