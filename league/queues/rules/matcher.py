"""One pass over a queue: from tickets, settings and the time to lobbies and leftovers."""

from collections.abc import Iterable, Sequence
from itertools import islice
from operator import attrgetter
from statistics import fmean
from typing import NamedTuple

from league.queues.rules.backfill import Backfill, Seat, choose_substitute
from league.queues.rules.costs import Pairing, cost_beside
from league.queues.rules.groups import Gathering, off_role_allowances, orders_to_try
from league.queues.rules.lobbies import Arrangement, Lobby, Option
from league.queues.rules.pools import Pool, Pools
from league.queues.rules.queues import Queue
from league.queues.rules.ready_check import RecentMatch, fixtures_to_avoid
from league.queues.rules.search_status import HoldUp, Leftover, describe
from league.queues.rules.searches import Search, all_fit
from league.queues.rules.servers import Fleet, Server
from league.queues.rules.tickets import Ticket


class Pass(NamedTuple):
    """Every ticket handed in is in exactly one of these."""

    lobbies: list[Lobby]
    backfills: list[Backfill]
    leftovers: list[Leftover]


class Effort(NamedTuple):
    """How hard to look for one ticket's lobby."""

    neighbours_each_side: int
    steps: int
    groups_tried: int
    lobbies_compared: int
    """For each order of the neighbours. If it is 1, the first lobby of parties against their equals will do."""
    splits_compared: int

    @classmethod
    def for_queue(cls, tickets: int, seats: int) -> "Effort":
        """Search a short queue thoroughly, as that is cheap and it may have one lobby.

        In a long one, try near tickets.
        """
        spare = min(50, 2000 // max(tickets, 1))
        return cls(seats + 2 + spare, 4 * seats + 20 * spare, 3 + spare, 1 + min(spare, 7), 2 + min(spare, 10))


def run_pass(
    queue: Queue,
    tickets: Iterable[Ticket],
    now: float,
    *,
    recent_waits: Sequence[float] = (),
    recent_matches: Iterable[RecentMatch] = (),
    open_seats: Iterable[Seat] = (),
    servers: Sequence[Server] = (),
) -> Pass:
    """The same arguments give the same result, whatever the order of the tickets.

    `recent_waits` are those of the last hundred or so tickets matched, for estimates and for the delay of lower
    priority. `recent_matches` need go back only `rematch_wait` seconds. `servers` are all that are registered.
    """
    usual_wait = fmean(recent_waits) if recent_waits else queue.settings.assumed_wait
    oldest_first = sorted(tickets, key=attrgetter("joined_at", "id"))
    searches = [Search(ticket, queue, now, usual_wait, seniority) for seniority, ticket in enumerate(oldest_first)]
    hold_ups = dict.fromkeys(searches, HoldUp.SEARCHING)
    in_turn = _in_turn(searches)

    backfills = []
    for seat in sorted(open_seats, key=attrgetter("opened_at", "id")):
        if substitute := choose_substitute(seat, in_turn, queue, now):
            backfills.append(Backfill(seat, substitute.ticket))
            in_turn.remove(substitute)
            del hold_ups[substitute]

    fleet = Fleet(servers, now, queue)
    if servers:
        for search in in_turn:
            in_reach = search.regions
            search.regions = {region: ping for region, ping in in_reach.items() if fleet.serves(region)}
            if in_reach and not search.regions:
                hold_ups[search] = HoldUp.SERVER
        in_turn = [search for search in in_turn if hold_ups[search] != HoldUp.SERVER]

    lobbies = []
    finder = _Finder(in_turn, queue, recent_matches, now)
    for anchor in in_turn:
        if anchor in hold_ups:
            found = finder.find(anchor)
            if isinstance(found, HoldUp):
                hold_ups[anchor] = found
                continue
            lobbies.append(found.lobby._replace(server=fleet.assign(found.lobby.region)))
            for search in found.searches:
                finder.pools.remove(search)
                del hold_ups[search]
    return Pass(lobbies, backfills, describe(hold_ups, queue, recent_waits))


def _in_turn(searches: Iterable[Search]) -> list[Search]:
    """The tickets whose delay is over, in the order of serving. Only a player's oldest ticket counts."""
    seen: set[int] = set()
    started = []
    for search in searches:
        players = search.ticket.players
        if seen.isdisjoint(players) and search.waited >= search.delay:
            started.append(search)
        seen.update(players)
    return sorted(started, key=lambda search: search.delay - search.waited)


class _Finder:
    def __init__(self, searches: Sequence[Search], queue: Queue, recent: Iterable[RecentMatch], now: float) -> None:
        self.queue = queue
        self.pools = Pools(searches, queue)
        self.effort = Effort.for_queue(len(searches), queue.seats)
        self.avoided = fixtures_to_avoid(recent, now, queue.settings)

    def find(self, anchor: Search) -> Option | HoldUp:
        """The best lobby in the first pool that has one, or else the obstacle in the first that had enough players."""
        if anchor.size > self.queue.team_size:
            return HoldUp.PARTIES
        hold_up = None
        for pool in self.pools.of(anchor):
            if self.pools.players[pool] >= self.queue.seats:
                found = self._find_in(pool, anchor)
                if isinstance(found, Option):
                    return found
                hold_up = hold_up or found
        if hold_up:
            return hold_up
        if any(self.pools.players_in_region[region] >= self.queue.seats for region in anchor.regions):
            return HoldUp.PLATFORM
        return HoldUp.REGION if self.queue.regions else HoldUp.SEARCHING

    def _find_in(self, pool: Pool, anchor: Search) -> Option | HoldUp:
        queue = self.queue
        nearby = self.pools.neighbours(anchor, pool, self.effort.neighbours_each_side)
        neighbours = anchor.fitting(nearby)
        if anchor.size + sum([search.size for search in neighbours]) < queue.seats:
            return self._why_too_few(anchor, nearby)
        hold_up = HoldUp.ROLES
        for most_off_role in off_role_allowances([anchor, *neighbours], queue):
            neighbours.sort(
                key=lambda other: (
                    cost_beside(anchor, other, pool.region, queue.settings),
                    other.platforms != anchor.platforms,
                    other.seniority,
                )
            )
            found: list[Option | HoldUp] = []
            for order in orders_to_try(anchor, neighbours):
                found += self._try(anchor, order, most_off_role)
                if self._will_do(found[-1]):
                    break
            if options := [each for each in found if isinstance(each, Option)]:
                return min(options, key=attrgetter("rank"))
            hold_up = next(each for each in found if isinstance(each, HoldUp))
        return hold_up

    def _try(self, anchor: Search, order: Sequence[Search], most_off_role: int) -> list[Option | HoldUp]:
        gathering = Gathering(self.queue, self.effort.steps, most_off_role, all_fit(order))
        found: list[Option | HoldUp] = []
        for group in islice(gathering.groups([anchor], order), self.effort.groups_tried):
            found.append(Arrangement(group, self.queue, self.avoided).best(self.effort.splits_compared))
            if sum(isinstance(each, Option) for each in found) == self.effort.lobbies_compared:
                break
        return found or [gathering.hold_up or HoldUp.RATING]

    def _will_do(self, found: Option | HoldUp) -> bool:
        is_hurried = self.effort.lobbies_compared == 1
        return is_hurried and isinstance(found, Option) and found.rank[:2] == (Pairing.EQUAL_PARTIES, False)

    def _why_too_few(self, anchor: Search, nearby: Sequence[Search]) -> HoldUp:
        if anchor.keeps_to_tier:
            in_window = [other.size for other in nearby if abs(other.rating - anchor.rating) <= anchor.window]
            if anchor.size + sum(in_window) >= self.queue.seats:
                return HoldUp.TIER
        is_own = anchor.ticket.own_window is not None and anchor.window == anchor.own_window
        return HoldUp.OWN_WINDOW if is_own else HoldUp.RATING
