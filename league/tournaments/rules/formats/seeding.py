"""Ways to put a field in order, top seed first."""

from collections.abc import Collection, Mapping, Sequence
from itertools import groupby, zip_longest
from random import Random

from league.tournaments.rules.formats.bracket_shape import seed_order
from league.tournaments.rules.formats.field import check_field, match_cheaply, rounds_to_halve
from league.tournaments.rules.tables import Row
from ratings.errors import Refused
from ratings.translation import gettext as _
from ratings.translation import grouped

# Group-mates who could meet in one round are as bad as this many pairs who could meet in the next.
EARLIER_ROUND_COST = 64


def seed_at_random(entrants: Sequence[int], random: Random) -> list[int]:
    return random.sample(entrants, len(entrants))


def qualifying_order(tables: Sequence[Sequence[Row]]) -> list[tuple[int, int]]:
    """Who has the best claim to go through, each with their position in their group, without those who withdrew.

    Group winners come first, then runners-up, and so on. Those who finished in the same position are compared by their
    record per match, as groups can differ in size.
    """
    groups = [[row for row in table if not row.withdrawn] for table in tables]
    by_position = [sorted(filter(None, rows), key=_merit, reverse=True) for rows in zip_longest(*groups)]
    return [(row.entrant, position) for position, rows in enumerate(by_position) for row in rows]


def seed_from_tables(tables: Sequence[Sequence[Row]], count: int | None = None) -> list[int]:
    """The best `count` from one table or several groups, or everyone. Seeds are swapped to keep group-mates apart."""
    qualified = qualifying_order(tables)
    if count is not None and not 2 <= count <= len(qualified):
        message = _("From 2 to %(most)s entrants can go through, not %(count)s.")
        raise Refused(message % {"most": grouped(len(qualified)), "count": grouped(count)})
    positions = dict(qualified[:count])
    check_field(list(positions))
    return _keep_apart(positions, [[row.entrant for row in group if row.entrant in positions] for group in tables])


def level_at_the_cut(tables: Sequence[Sequence[Row]], field: Collection[int]) -> list[list[int]]:
    """Each set of entrants whom nothing separates, in one group or across several, of whom only some go through."""
    groups = [[row for row in table if not row.withdrawn] for table in tables]
    ties = [list(run) for group in groups for _rank, run in groupby(group, lambda row: row.rank)]
    for rows in zip_longest(*groups):
        ties += [list(run) for _record, run in groupby(sorted(filter(None, rows), key=_merit), _merit)]
    return [[row.entrant for row in tie] for tie in ties if len({row.entrant in field for row in tie}) == 2]


def _merit(row: Row) -> list[float]:
    matches = row.tally.played + row.byes or 1
    return [total / matches for total in (row.points, *row.score_marks)]


def _keep_apart(positions: Mapping[int, int], groups: Sequence[Sequence[int]]) -> list[int]:
    """Share out each position's seeds among those who finished there, so that group-mates meet as late as can be."""
    order = seed_order(len(positions))
    rounds = rounds_to_halve(len(positions))
    line_of_seed = {seed: line for line, seed in enumerate(order)}
    lines = {entrant: line_of_seed[seed] for seed, entrant in enumerate(positions, 1)}
    group_of = {entrant: group for group in groups for entrant in group}
    tiers = [list(peers) for _position, peers in groupby(positions, positions.__getitem__)]

    def share_out(peers: Sequence[int], minding: int, cost_by_round: Sequence[int]) -> None:
        """Only group-mates in the top `minding` positions count. Other things being equal, the order is kept."""
        free = sorted((lines[entrant] for entrant in peers), key=order.__getitem__)
        costs = {}
        for index, entrant in enumerate(peers):
            mates = [lines[mate] for mate in group_of[entrant][:minding] if mate != entrant]
            for offer, line in enumerate(free):
                # Two lines meet in the round numbered by the highest bit in which they differ.
                cost = sum(cost_by_round[(line ^ mate).bit_length() - 1] for mate in mates)
                costs[index, len(peers) + offer] = cost, (index - offer) ** 2
        for index, offer in match_cheaply(costs, 2 * len(peers)):
            lines[peers[index]] = free[offer - len(peers)]

    sooner_is_worse = [EARLIER_ROUND_COST**to_final for to_final in reversed(range(rounds))]
    first_round_only = [1] + [0] * (rounds - 1)
    for position, peers in enumerate(tiers[1:], 1):
        share_out(peers, position, sooner_is_worse)
    # When only some of a position go through they have few seeds to choose from, so those above may have to make way.
    for peers in reversed(tiers):
        if any(lines[a] ^ lines[b] == 1 for a in peers for b in group_of[a]):
            share_out(peers, len(tiers), first_round_only)
    return sorted(lines, key=lambda entrant: order[lines[entrant]])
