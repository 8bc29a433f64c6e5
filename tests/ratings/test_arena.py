import pytest

from ratings.events import Adjustment
from ratings.replay import apply, replay
from ratings.state import Cause, Memory, State
from ratings.systems import Arena
from ratings.tiers import default_tiers, tier_shown
from tests.ratings.builders import duel, states_of

arena = Arena()


@pytest.mark.parametrize(("idle", "right"), [(7, 1200), (8, 1190), (10, 1170), (27, 1000), (400, 1000)])
def test_idle_days_past_the_seventh_cost_ten_each_up_to_two_hundred(idle, right):
    assert arena.rating_on(100 + idle, State(1200, 1200, played=9, last_day=100)) == right


def test_decay_stops_at_zero_and_spares_those_who_never_played():
    assert arena.rating_on(500, State(35, 35, played=9, last_day=100)) == 0
    assert arena.rating_on(500, State(1500, 1500)) == 1500


def test_decay_enters_the_ledger_before_the_next_match():
    states = states_of(arena, [1200, 1170])
    states[2] = states[2]._replace(last_day=10)
    entries = apply(arena, duel(1, 2, day=10), states)
    assert [(entry.cause, entry.change) for entry in entries] == [
        (Cause.DECAY, -30),
        (Cause.MATCH, 15),
        (Cause.MATCH, -15),
    ]


def comeback(*between):
    """Player 1 is back on 1200 after 11 idle days, and wins four of five against players on 1400."""
    states = states_of(arena, [1400] * 6, last_day=11)
    states[1] = State(1240, 1240, played=50)
    replay(arena, [duel(1, 2, 11), duel(1, 3, 11), *between, duel(4, 1, 11), duel(1, 5, 11)], states)
    assert arena.placement(states[1]) == (4, 5)
    return apply(arena, duel(1, 6, 11), states), states[1]


def test_a_comeback_is_five_placement_matches_and_a_blend():
    entries, state = comeback()
    assert [(entry.cause, entry.k) for entry in entries if entry.player == 1] == [
        (Cause.MATCH, 45),
        (Cause.COMEBACK, 0),
    ]
    assert state.rating == (1200 + 1400 + 400 * 3 / 5) / 2
    assert arena.placement(state) is None


def test_the_blend_keeps_an_adjustment_made_meanwhile():
    assert comeback(Adjustment(0, 1, -100))[1].rating == 1320


def test_a_match_that_moves_nobody_is_not_one_of_the_five():
    assert comeback(duel(2, 1, 11, multiplier=0))[1].rating == 1420


def test_a_promotion_holds_for_the_next_three_matches():
    states = states_of(arena, [1995, 1995], memory=Memory())
    shown = []
    for match in [duel(1, 2), *[duel(2, 1)] * 4]:
        apply(arena, match, states)
        shown.append((states[1].rating >= 2000, tier_shown(default_tiers(arena), states[1], states[1].rating)))
    assert shown == [(True, 2), (False, 2), (False, 2), (False, 2), (False, 1)]
