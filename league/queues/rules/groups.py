"""Picking, from a ticket's neighbours, groups that fill a lobby."""

from collections.abc import Iterator, Sequence

from league.queues.rules.queues import Queue
from league.queues.rules.search_status import HoldUp
from league.queues.rules.searches import Search, unseated_in_lobby
from league.queues.rules.splits import can_be_seated


class Gathering:
    """A depth-first search that gives up after so many `steps`. Afterwards `hold_up` says what stood in its way."""

    def __init__(self, queue: Queue, steps: int, most_off_role: int, all_fit: bool) -> None:
        self.queue, self.steps, self.most_off_role, self.all_fit = queue, steps, most_off_role, all_fit
        self.hold_up: HoldUp | None = None

    def groups(self, chosen: list[Search], rest: Sequence[Search]) -> Iterator[list[Search]]:
        """Everyone in `rest` fits everyone `chosen`. Groups of those who come early in it are found first."""
        empty_seats = self.queue.seats - sum([search.size for search in chosen])
        if not empty_seats:
            yield chosen
            return
        available = sum([search.size for search in rest])
        for index, search in enumerate(rest):
            if available < empty_seats or self.steps <= 0:
                return
            available -= search.size
            self.steps -= 1
            group = [*chosen, search]
            if obstacle := self._obstacle(group):
                self.hold_up = obstacle
            else:
                later = rest[index + 1 :]
                yield from self.groups(group, later if self.all_fit else search.fitting(later))

    def _obstacle(self, group: Sequence[Search]) -> HoldUp | None:
        if not can_be_seated([search.size for search in group], self.queue.team_size):
            return HoldUp.PARTIES
        if self.queue.roles:
            off_role = unseated_in_lobby(group, self.queue)
            if off_role > self.most_off_role or (off_role and unseated_in_lobby(group, self.queue, filling=True)):
                return HoldUp.ROLES
        return None


def off_role_allowances(searches: Sequence[Search], queue: Queue) -> list[int]:
    """How many players to allow outside their chosen roles: the fewest that might do, then any. Empty if hopeless."""
    if not queue.roles:
        return [0]
    spare = sum([search.size for search in searches]) - queue.seats
    fewest = max(0, unseated_in_lobby(searches, queue) - spare)
    if all(search.allowed_roles is search.chosen_roles for search in searches):
        return [] if fewest else [0]
    return [] if unseated_in_lobby(searches, queue, filling=True) > spare else [fewest, queue.seats]


def orders_to_try(anchor: Search, neighbours: list[Search]) -> list[list[Search]]:
    """The orders in which to try neighbours: first with a party and its best rival in front, then as given."""
    parties = [search for search in (anchor, *neighbours) if search.size > 1]
    if not parties:
        return [neighbours]
    sizes = [party.size for party in parties]
    lead = anchor if anchor.size > 1 else min(parties, key=lambda party: sizes.count(party.size) == 1)
    rivals = lead.fitting(party for party in parties if party is not lead)
    rival = min(rivals, key=lambda party: abs(party.size - lead.size), default=lead)
    parties_first = sorted(neighbours, key=lambda each: (each is not lead and each is not rival, each.size > lead.size))
    return [neighbours] if parties_first == neighbours else [parties_first, neighbours]
