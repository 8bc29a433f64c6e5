"""An index of the waiting tickets, so that finding a ticket's neighbours costs the same in a queue of any length."""

from bisect import bisect_left
from collections import defaultdict
from collections.abc import Iterable
from functools import reduce
from operator import attrgetter, or_
from typing import NamedTuple

from league.queues.rules.queues import Queue
from league.queues.rules.searches import Search


class Pool(NamedTuple):
    """Tickets that could share a server."""

    region: str
    platform: str | None
    """None is everyone who has opted in to crossplay."""


Lane = tuple[str, int]
EVERYONE: Lane = ("all", 0)


class Entry(NamedTuple):
    position: int
    """In the order of rating. Lanes are sorted lists of these."""
    pools: list[Pool]
    lanes: list[list[int]]


class Pools:
    """Each pool is kept in rating order: once whole, and again by party size and by role, to find the rare ones."""

    def __init__(self, searches: Iterable[Search], queue: Queue) -> None:
        self.queue = queue
        self.players: defaultdict[Pool, int] = defaultdict(int)
        self.players_in_region: defaultdict[str, int] = defaultdict(int)
        self._by_rating = sorted(searches, key=attrgetter("rating", "seniority"))
        self._lanes: defaultdict[Pool, defaultdict[Lane, list[int]]] = defaultdict(lambda: defaultdict(list))
        self._entries: dict[Search, Entry] = {}
        for position, search in enumerate(self._by_rating):
            pools, names = self._choose_pools(search), self._lanes_of(search)
            lanes = [self._lanes[pool][name] for pool in pools for name in names]
            for lane in lanes:
                lane.append(position)
            self._entries[search] = Entry(position, pools, lanes)
            self._count(search, pools, search.size)

    def of(self, search: Search) -> list[Pool]:
        """In the order in which to try them."""
        return self._entries[search].pools

    def remove(self, search: Search) -> None:
        position, pools, lanes = self._entries.pop(search)
        for lane in lanes:
            del lane[bisect_left(lane, position)]
        self._count(search, pools, -search.size)

    def neighbours(self, anchor: Search, pool: Pool, each_side: int) -> list[Search]:
        own, found = self._entries[anchor].position, []
        for name, lane in self._lanes[pool].items():
            reach = each_side if name == EVERYONE else each_side // 4
            index = bisect_left(lane, own)
            found += lane[max(0, index - reach) : index + reach + 1]
        return [self._by_rating[position] for position in dict.fromkeys(found) if position != own]

    def _choose_pools(self, search: Search) -> list[Pool]:
        platforms: list[str | None] = [*search.platforms] if len(search.platforms) == 1 else []
        if search.ticket.crossplay and self.queue.platforms:
            platforms.append(None)
        pools = [Pool(region, platform) for region in search.regions for platform in platforms]
        if len(platforms) > 1:
            near = self.queue.settings.own_platform_ping
            pools.sort(key=lambda pool: pool.platform is None or search.regions[pool.region] > near)
        return pools

    def _lanes_of(self, search: Search) -> list[Lane]:
        chosen = reduce(or_, search.chosen_roles, 0)
        roles = [("role", bit) for bit in self.queue.lineups.roles if bit & chosen]
        return [EVERYONE, ("size", search.size), *roles]

    def _count(self, search: Search, pools: Iterable[Pool], players: int) -> None:
        for pool in pools:
            self.players[pool] += players
        for region in search.regions:
            self.players_in_region[region] += players
