import pytest

from ratings.events import Freeze, Match, Reset, Reversal, Side
from ratings.replay import apply
from ratings.state import Cause
from ratings.systems import SYSTEMS, Arena, Margin, Transfer
from ratings.tiers import Tier, tier_shown
from tests.ratings.builders import changes, duel, states_of


def scored(winner, loser, day=0, **details):
    return Match(1, day, (Side((winner,), 1, 3), Side((loser,), 2, 0)), **details)


@pytest.mark.parametrize("name", SYSTEMS)
def test_a_freeze_discards_gains_until_its_day_and_spares_nobody_a_loss(name):
    system = SYSTEMS[name]()
    free, frozen = states_of(system, [1500, 1500]), states_of(system, [1500, 1500])
    apply(system, Freeze(0, 1, until=2), frozen)

    assert changes(system, scored(1, 2, day=1), frozen) == [0, changes(system, scored(1, 2, day=1), free)[1]]
    assert changes(system, scored(2, 1, day=1), frozen)[1] < 0
    assert changes(system, scored(1, 2, day=2), frozen)[0] > 0
    assert name in ("arena", "skill") or frozen[1].memory is None


@pytest.mark.parametrize("name", SYSTEMS)
def test_a_later_freeze_replaces_an_earlier_one(name):
    system = SYSTEMS[name]()
    states = states_of(system, [1500, 1500])
    apply(system, Freeze(0, 1, until=9), states)
    apply(system, Freeze(0, 1, until=0), states)
    assert changes(system, scored(1, 2), states)[0] > 0


@pytest.mark.parametrize("system", [Transfer(), Arena()])
def test_after_a_reset_a_player_is_rated_as_a_newcomer_and_keeps_their_record(system):
    states, fresh = states_of(system, [2400, system.base], played=30, streak=2), states_of(system, [0, system.base], 30)
    del fresh[1]
    apply(system, Reset(0, 1), states)
    assert (states[1].rating, states[1].played, system.placement(states[1])) == (system.base, 30, (0, 5))
    for _ in range(6):
        assert changes(system, duel(1, 2), states) == changes(system, duel(1, 2), fresh)
    assert system.placement(states[1]) is None


def test_a_match_from_before_a_reset_is_not_handed_back_twice():
    system, match = Margin(), scored(1, 2, reversed=True)
    states = states_of(system, [1500, 1500], played=0)
    for event in match, Reset(2, 1), Reversal(3, 1, match.sides):
        apply(system, event, states)
    assert (states[1].rating, states[2].rating, system.placement(states[1])) == (1500, 1500, None)


@pytest.mark.parametrize(("winner", "loser", "falls"), [(1, 2, False), (2, 1, True)])
def test_the_comeback_blend_can_lower_a_frozen_rating_but_never_raises_it(winner, loser, falls):
    system = Arena(return_matches=1, decay_per_day=0)
    states = states_of(system, [1500, 1500])
    apply(system, Freeze(0, 1, until=99), states)
    entries = apply(system, duel(winner, loser, day=50), states)
    [blend] = [each.change for each in entries if each.player == 1 and each.cause == Cause.COMEBACK]
    assert blend < 0 if falls else blend == 0


@pytest.mark.parametrize(("ends_protection", "shown"), [(False, 1), (True, 0)])
def test_only_a_suspension_ends_tier_protection(ends_protection, shown):
    system, tiers = Arena(), [Tier("Low", 0), Tier("High", 1510)]
    states = states_of(system, [1500, 1500])
    for event in duel(1, 2), duel(2, 1), Freeze(0, 1, 9, ends_protection):
        apply(system, event, states)
    assert tier_shown(tiers, states[1], states[1].rating) == shown
