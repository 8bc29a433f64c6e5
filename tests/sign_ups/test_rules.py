from itertools import permutations
from random import Random
from types import SimpleNamespace

from league.sign_ups.rules import balanced_pairs, moving_up, playing


def test_nobody_waits_for_a_place_that_is_free_and_the_limit_is_never_passed():
    random = Random(1)
    for _trial in range(500):
        limit = random.randint(1, 6)
        people = [
            SimpleNamespace(number=number, size=random.choice([0.5, 1]), has_place=False, is_here=random.random() < 0.6)
            for number in range(random.randint(0, 12))
        ]
        for each in moving_up(people, limit):
            each.has_place = True
        placed = [each for each in people if each.has_place]
        assert playing(people, limit, checks_in=False) == placed
        here = [each for each in people if each.is_here]
        for chosen, among in ((placed, people), (playing(people, limit, checks_in=True), here)):
            room = limit - sum(each.size for each in chosen)
            assert room >= 0
            assert all(each in among for each in chosen)
            assert all(each.size > room and not each.has_place for each in among if each not in chosen)


def test_no_other_pairing_has_a_smaller_gap_between_its_best_pair_and_its_worst():
    def gap(pairs):
        sums = [ratings[one] + ratings[other] for one, other in pairs]
        return max(sums) - min(sums)

    random = Random(2)
    for _trial in range(10):
        ratings = {number: random.randint(800, 1400) for number in range(7)}
        pairs = balanced_pairs(ratings)
        assert sorted(sum(pairs, ())) == list(range(6))
        assert gap(pairs) == min(gap(zip(each[::2], each[1::2], strict=True)) for each in permutations(range(6)))
