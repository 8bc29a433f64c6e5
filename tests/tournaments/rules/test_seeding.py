from itertools import combinations
from random import Random

import pytest

from league.tournaments.rules.formats import seed_at_random, seed_from_tables
from league.tournaments.rules.formats.bracket_shape import seed_order
from league.tournaments.rules.tables import Row, Tally
from ratings.errors import Refused


def row(entrant, points, played=3, withdrawn=False):
    return Row(entrant, 1, points, Tally(played, 0, 0, 0, 0, points), 0, 0, withdrawn)


def groups_of(count, size, random):
    """An entrant is a group and a position."""
    return [[row((group, place), random.randrange(9)) for place in range(size)] for group in range(count)]


def rounds_early(seeds, among):
    """How many rounds before the final the first two group-mates could meet."""
    order = seed_order(len(seeds))
    line = {entrant: order.index(seed) for seed, entrant in enumerate(seeds, 1) if entrant[1] < among}
    meetings = [(line[a] ^ line[b]).bit_length() for a, b in combinations(line, 2) if a[0] == b[0]]
    return len(order).bit_length() - 1 - min(meetings)


def test_a_random_seeding_depends_only_on_its_generator():
    seeds = seed_at_random(range(20), Random(1))
    assert seeds == seed_at_random(range(20), Random(1)) != sorted(seeds) == list(range(20))


def test_one_table_seeds_in_its_own_order_without_those_who_withdrew():
    table = [row("A", 9), row("B", 9, withdrawn=True), row("C", 9), row("D", 1), row("E", 0)]
    assert seed_from_tables([table], 3) == list("ACD")
    with pytest.raises(Refused, match="From 2 to 4"):
        seed_from_tables([table], 5)


def test_the_last_place_goes_to_the_best_record_per_match():
    assert seed_from_tables([[row("A", 9), row("B", 4)], [row("C", 4, played=2), row("D", 3, played=2)]], 3)[2] == "D"


@pytest.mark.parametrize("count", range(2, 17))
def test_two_from_a_group_can_meet_again_only_in_the_final(count):
    for seed in range(10):
        seeds = seed_from_tables(groups_of(count, 4, Random(seed)), 2 * count)
        assert [place for _group, place in seeds] == [0] * count + [1] * count
        assert rounds_early(seeds, 2) == 0


@pytest.mark.parametrize("count", [2, 4, 8, 16])
def test_four_from_a_group_go_to_different_quarters(count):
    for seed in range(10):
        assert rounds_early(seed_from_tables(groups_of(count, 4, Random(seed))), 4) == 1


@pytest.mark.parametrize("count", range(2, 9))
def test_group_mates_never_meet_in_the_first_round(count):
    random = Random(count)
    for through in range(3, 5 * count + 1):
        seeds = dict(enumerate(seed_from_tables(groups_of(count, 5, random), through), 1))
        order = seed_order(through)
        assert all(seeds[a][0] != seeds[b][0] for a, b in zip(order[::2], order[1::2], strict=True) if b in seeds)
