from collections import Counter
from itertools import combinations

import pytest

from league.tournaments.rules.formats import draw_round_robin, schedule_group
from league.tournaments.rules.tables import LeagueSettings
from ratings.errors import Refused


@pytest.mark.parametrize("size", range(2, 65))
def test_each_leg_has_every_pairing_once_with_home_matches_and_rests_shared_out(size):
    field, legs = list(range(size)), 1 + size % 4
    rounds = schedule_group(field, legs)
    per_leg = size - 1 + size % 2
    assert len(rounds) == legs * per_leg
    for each in rounds:
        busy = [entrant for pairing in each.pairings for entrant in pairing]
        assert sorted(busy + [each.idle] * (size % 2)) == field
    for start in range(0, len(rounds), per_leg):
        leg = rounds[start : start + per_leg]
        pairings = [pairing for each in leg for pairing in each.pairings]
        assert sorted(tuple(sorted(pairing)) for pairing in pairings) == list(combinations(field, 2))
        homes = Counter(home for home, _away in pairings)
        assert {homes[entrant] for entrant in field} == {(size - 1) // 2, size // 2}
        assert {each.idle for each in leg} == (set(field) if size % 2 else {None})


@pytest.mark.parametrize("size", range(5, 25))
def test_two_legs_give_each_pairing_both_ways_and_nobody_three_in_a_row_at_home_or_away(size):
    pairings = [pairing for each in schedule_group(range(size), 2) for pairing in each.pairings]
    assert len(set(pairings)) == size * (size - 1)
    for entrant in range(size):
        venues = "".join("HA"[pairing.index(entrant)] for pairing in pairings if entrant in pairing)
        assert "HHH" not in venues
        assert "AAA" not in venues


def test_seeds_are_dealt_to_groups_back_and_forth():
    groups = draw_round_robin(range(1, 12), LeagueSettings(groups=3))
    assert [group.entrants for group in groups] == [[1, 6, 7], [2, 5, 8, 11], [3, 4, 9, 10]]


@pytest.mark.parametrize(
    ("field", "groups", "message"),
    [([1], 1, "from 2 to"), ([1, 1], 1, "twice"), (range(5), 3, "at least 6"), (range(500), 1, "124,750 fixtures")],
)
def test_an_impossible_draw_is_refused(field, groups, message):
    with pytest.raises(Refused, match=message):
        draw_round_robin(field, LeagueSettings(groups=groups))
