"""An index of the waiting tickets, so that finding a ticket's neighbours costs the same in a queue of any length."""

from bisect import bisect_left
from collections import Counter, defaultdict
from collections.abc import Iterable
from operator import attrgetter
from typing import NamedTuple

from league.rules.matchmaking.queues import Queue
from league.rules.matchmaking.searches import Search

_position = attrgetter("rating", "seniority")


class Pool(NamedTuple):
    """Tickets that could share a server."""

    region: str
    platform: str | None
    """None is everyone who has opted in to crossplay."""


Lane = tuple[str, int]
EVERYONE: Lane = ("all", 0)


class Pools:
    """Each pool is kept in rating order: once whole, and again by party size and by role, to find the rare ones."""

    def __init__(self, searches: Iterable[Search], queue: Queue) -> None:
        self.queue = queue
        self.players: Counter[Pool] = Counter()
        self.players_in_region: Counter[str] = Counter()
        self._lanes: defaultdict[Pool, defaultdict[Lane, list[Search]]] = defaultdict(lambda: defaultdict(list))
        self._places: dict[Search, list[list[Search]]] = {}
        self._pools: dict[Search, list[Pool]] = {}
        self._order = {search: index for index, search in enumerate(sorted(searches, key=_position))}
        for search in self._order:
            pools = self._pools[search] = self._choose_pools(search)
            lanes = self._lanes_of(search)
            self._places[search] = [self._lanes[pool][lane] for pool in pools for lane in lanes]
            for place in self._places[search]:
                place.append(search)
            self._count(search, search.size)

    def __contains__(self, search: Search) -> bool:
        return search in self._places

    def of(self, search: Search) -> list[Pool]:
        """In the order in which to try them."""
        return self._pools[search]

    def remove(self, search: Search) -> None:
        for place in self._places.pop(search):
            del place[self._index(place, search)]
        self._count(search, -search.size)

    def neighbours(self, anchor: Search, pool: Pool, each_side: int) -> list[Search]:
        found: list[Search] = []
        for lane, searches in self._lanes[pool].items():
            reach = each_side if lane == EVERYONE else each_side // 4
            index = self._index(searches, anchor)
            found += searches[max(0, index - reach) : index + reach + 1]
        return [search for search in dict.fromkeys(found) if search is not anchor]

    def _index(self, searches: list[Search], search: Search) -> int:
        return bisect_left(searches, self._order[search], key=self._order.__getitem__)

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
        roles = [("role", bit) for bit in self.queue.lineups.roles if any(bit & mask for mask in search.chosen_roles)]
        return [EVERYONE, ("size", search.size), *roles]

    def _count(self, search: Search, players: int) -> None:
        for pool in self._pools[search]:
            self.players[pool] += players
        for region in search.regions:
            self.players_in_region[region] += players
