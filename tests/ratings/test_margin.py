from hypothesis import given
from hypothesis import strategies as st

from ratings.events import Adjustment, Match, Reversal, Side
from ratings.replay import replay
from ratings.systems import Margin
from tests.ratings.builders import changes, states_of

margin = Margin()
SIDES = (Side((1,), 1, 3), Side((2,), 2, 0))


def test_payouts_between_equals():
    assert [margin.payout(1500, 1500, lead).move for lead in (1, 2, 3)] == [31, 49, 62]


@given(st.integers(0, 4000), st.integers(0, 4000), st.integers(1, 50), st.integers(0, 300))
def test_a_wider_margin_or_a_bigger_upset_never_pays_less(winner, loser, lead, more):
    move = margin.payout(winner, loser, lead).move
    assert margin.payout(winner, loser, lead + more).move >= move <= margin.payout(winner, loser + more, lead).move


def test_a_reversal_hands_back_exactly_what_was_changed_with_no_floor():
    states = states_of(margin, [510, 510], played=0)
    replay(margin, [Match(7, 0, SIDES, reversed=True), Adjustment(8, 1, -900), Reversal(9, 7, SIDES)], states)
    assert [(state.rating, state.played, state.won, state.streak) for state in states.values()] == [
        (438, 0, 0, 0),
        (510, 0, 0, 0),
    ]


def test_a_team_under_the_floor_is_neither_pushed_further_nor_lifted():
    states = states_of(margin, [438, 438])
    assert changes(margin, Match(1, 0, SIDES), states) == [62, 0]
    assert changes(margin, Adjustment(2, 2, -50), states) == [0]
    assert changes(margin, Adjustment(3, 2, 10), states) == [10]
