from datetime import date
from itertools import combinations, pairwise
from random import Random

import pytest

from league.core.rules.succession import months_later, whole_months_to
from league.tournaments.rules.formats.boxes import box_of, earned, fill, rearranged, with_newcomers
from league.tournaments.rules.tables import LeagueSettings
from ratings.errors import Refused


def drawn(count, **settings):
    return LeagueSettings.configure({"fixtures": "boxes", **settings}).format.draw(range(count), [], [])


def following(order, size=5, promoted=2, leavers=(), newcomers=(), ratings=None):
    return fill(with_newcomers(earned(order, promoted, leavers), newcomers, ratings or {}), size)


def lettered(*order, **changes):
    return ["".join(box) for box in following(order, **changes)]


def test_two_go_up_unless_another_number_is_given():
    chosen = [{"fixtures": "boxes"}, {"fixtures": "boxes", "promoted": 0}, {"fixtures": "round_robin"}]
    assert [LeagueSettings.configure(each).promoted for each in chosen] == [2, 0, 0]


@pytest.mark.parametrize("size", [3, 4, 5, 8])
def test_boxes_are_filled_evenly_in_seed_order_and_every_pair_in_one_meets_once(size):
    for count in range(2, 60):
        groups = drawn(count, box_size=size)
        sizes = [len(group.entrants) for group in groups]
        assert [who for group in groups for who in group.entrants] == list(range(count))
        assert 2 <= min(sizes) >= max(sizes) - 1
        assert all(abs(count / len(sizes) - size) <= abs(count / other - size) + 1e-9 for other in range(1, count))
        for group in groups:
            pairs = sorted(tuple(sorted(pair)) for each in group.rounds for pair in each.pairings)
            assert pairs == list(combinations(group.entrants, 2))


def test_a_dropout_saves_someone_and_a_newcomer_costs_mid_table_before_the_promoted():
    order = "ABCDE", "FGHIJ", "KLMNO"
    assert lettered(*order) == ["ABCFG", "DEHKL", "IJMNO"]
    assert lettered(*order, leavers="B", newcomers="Z") == ["ACDFG", "EHKLI", "JMNOZ"]
    ratings = {who: -place for place, who in enumerate("ZABCDEFGHIJKLMNO")}
    assert lettered(*order, leavers="O", newcomers="Z", ratings=ratings) == ["ZABFG", "CDEKL", "HIJMN"]


def test_if_nobody_comes_or_goes_as_many_go_down_as_up_and_no_box_changes_size():
    random = Random(1)
    for _trial in range(300):
        size, promoted = random.randint(3, 8), random.randint(0, 4)
        order = [
            random.sample(each.entrants, len(each.entrants)) for each in drawn(random.randint(2, 40), box_size=size)
        ]
        wanted = box_of(order)
        for number, (above, below) in enumerate(pairwise(order)):
            for place in range(min(promoted, len(above) // 2, len(below) // 2)):
                wanted[below[place]], wanted[above[-1 - place]] = number, number + 1
        assert box_of(following(order, size, promoted)) == wanted


def test_whoever_comes_or_goes_boxes_stay_even_and_nobody_is_overtaken_by_someone_they_finished_above():
    random = Random(2)
    for _trial in range(500):
        size, count = random.randint(3, 8), random.randint(4, 50)
        order = [random.sample(each.entrants, len(each.entrants)) for each in drawn(count, box_size=size)]
        leavers, newcomers = (
            random.sample(range(count), random.randint(0, count - 2)),
            range(100, random.randint(100, 110)),
        )
        ratings = {who: random.random() for who in (*range(count), *newcomers) if random.random() < 0.8}
        boxes = following(order, size, random.randint(0, 3), leavers, newcomers, ratings)
        after, sizes = box_of(boxes), [len(box) for box in boxes]
        assert sorted(who for box in boxes for who in box) == sorted({*range(count), *newcomers} - {*leavers})
        assert 2 <= min(sizes) >= max(sizes) - 1
        by_rating = sorted(newcomers, key=lambda who: -ratings.get(who, -1))
        for ranking in *order, by_rating:
            found = [after[who] for who in ranking if who in after]
            assert found == sorted(found)


def test_by_hand_an_empty_box_closes_up_and_a_box_of_one_is_refused():
    assert rearranged([[1, 2], [3, 4], [5, 6]], {3: 0, 4: None}) == [[1, 2, 3], [5, 6]]
    with pytest.raises(Refused, match="Box 2 would have only one"):
        rearranged([[1, 2], [3, 4]], {3: 0})


def test_periods_follow_the_calendar():
    months = [date(2000, number, 1).strftime("%B") for number in range(1, 13)]
    assert months_later("Boxes, December 2025", date(2025, 12, 1), date(2026, 1, 1), months) == "Boxes, January 2026"
    assert months_later("Mayfair boxes", date(2025, 5, 1), date(2025, 6, 1), months) is None
    assert whole_months_to(date(2026, 1, 31), date(2026, 1, 9)) == date(2026, 1, 1)
    assert whole_months_to(date(2026, 1, 30), date(2026, 1, 9)) == date(2026, 1, 9)
