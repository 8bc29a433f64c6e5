import pytest
from hypothesis import given
from hypothesis import strategies as st

from ratings.events import Match, Side, places_from_scores, results
from ratings.replay import apply, explain
from ratings.systems import System
from ratings.systems.base import expected_score, round_half_up
from ratings.systems.transfer import TEAM_MODE_POWERS, Transfer
from tests.ratings.builders import changes, duel, states_of

systems = st.builds(Transfer, k=st.integers(8, 128), team_mode=st.sampled_from(list(TEAM_MODE_POWERS)))


@st.composite
def matches(draw, most_sides=8, largest_side=5):
    sizes = draw(st.lists(st.integers(1, largest_side), min_size=2, max_size=most_sides))
    ids = iter(draw(st.permutations(range(1, sum(sizes) + 1))))
    scores = st.integers(0, 12) if draw(st.booleans()) else st.none()
    sides = [
        Side(tuple(next(ids) for _ in range(size)), draw(st.integers(1, len(sizes))), draw(scores)) for size in sizes
    ]
    rating = st.integers(1, 40) | st.integers(900, 1100) | st.integers(1, 5000)
    ratings = draw(st.lists(rating, min_size=sum(sizes), max_size=sum(sizes)))
    return Match(1, 0, sides, draw(st.sampled_from([0.5, 1, 3]))), ratings


def by_player(system, match, states):
    return {entry.player: entry.change for entry in apply(system, match, states)}


@given(systems, matches())
def test_outside_placement_a_match_makes_no_points(system, case):
    match, ratings = case
    assert sum(changes(system, match, states_of(system, ratings))) == 0


@given(systems, matches(), st.integers(0, 6))
def test_no_rating_goes_below_one(system, case, played):
    match, ratings = case
    assert min(entry.after for entry in apply(system, match, states_of(system, ratings, played))) >= 1


@given(systems, matches(), st.randoms())
def test_the_order_of_teammates_never_matters(system, case, random):
    match, ratings = case
    shuffled = [side._replace(players=tuple(random.sample(side.players, len(side.players)))) for side in match.sides]
    assert by_player(system, match, states_of(system, ratings)) == by_player(
        system, match._replace(sides=shuffled), states_of(system, ratings)
    )


@given(systems, matches(most_sides=2, largest_side=1) | matches(), st.integers(3, 6))
def test_the_working_ends_in_the_official_change_and_k(system, case, played):
    match, ratings = case
    entries = apply(system, match, states_of(system, ratings, played))
    working = explain(system, match, entries)
    assert [(each.change, each.k) for each in working.values()] == [(entry.change, entry.k) for entry in entries]


@given(st.integers(8, 128), st.lists(st.integers(1, 300) | st.integers(900, 1100), min_size=4, max_size=4), st.data())
def test_the_short_cut_for_even_teams_equals_the_long_way(k, ratings, data):
    scores = data.draw(st.tuples(st.integers(0, 9), st.integers(0, 9)))
    match = Match(1, 0, list(map(Side, [(1, 2), (3, 4)], places_from_scores(scores), scores)))
    system = Transfer(k=k)
    short, long = states_of(system, ratings), states_of(system, ratings)
    assert (system.play(match, short), short) == (System.play(system, match, long), long)


@pytest.mark.parametrize(
    ("mode", "place", "right"),
    [
        ("collaborative", 1, [16, 16]),
        ("shared_resource", 1, [18, 14]),
        ("individual", 1, [19, 13]),
        ("collaborative", 3, [-16, -16]),
        ("shared_resource", 3, [-18, -14]),
        ("individual", 3, [-13, -19]),
    ],
)
def test_the_team_mode_shares_out_the_stake(mode, place, right):
    system = Transfer(team_mode=mode)
    match = Match(1, 0, [Side((1, 2), place), Side((3, 4), 2)])
    assert changes(system, match, states_of(system, [900, 1400, 1150, 1150]))[:2] == right


def test_placement_doubles_a_newcomers_change_and_k_alone():
    states = states_of(Transfer(), [1000])
    entries = apply(Transfer(), Match(1, 0, [Side((2,), 1, 10), Side((1,), 2, 0)]), states)
    assert [(entry.change, entry.k) for entry in entries] == [(64, 128), (-32, 64)]


def test_a_match_that_does_not_count_is_still_played():
    states = states_of(Transfer(), [1000, 1000], played=0)
    entries = apply(Transfer(), duel(1, 2, multiplier=0), states)
    assert [(entry.change, entry.k) for entry in entries] == [(0, 0), (0, 0)]
    assert (states[1].played, states[1].won, states[2].lost) == (1, 1, 1)


def test_only_a_sole_first_place_is_a_win():
    assert results([Side((1,), 1), Side((2,), 2), Side((3,), 2)]) == [1, 0, 0]
    assert results([Side((1,), 1), Side((2,), 1), Side((3,), 3)]) == [0.5, 0.5, 0]


def test_halves_go_up_and_huge_gaps_do_not_overflow():
    assert [round_half_up(value) for value in (2.5, -2.5, 12.499999999999998)] == [3, -2, 13]
    assert (expected_score(1, 10**9), expected_score(10**9, 1)) == (pytest.approx(0), 1)
