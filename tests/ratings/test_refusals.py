import pytest

from ratings.errors import Refused
from ratings.events import Side, Statistics, check_statistics
from ratings.systems import SYSTEMS, Arena, Climb, Margin, Transfer
from tests.ratings.builders import changes, duel, states_of


@pytest.mark.parametrize(
    ("system", "settings", "message"),
    [
        (Transfer, {"k": 7}, "k must be a whole number from 8 to 128"),
        (Transfer, {"k": "32.5"}, "whole number"),
        (Transfer, {"k": "nan"}, "whole number"),
        (Arena, {"streak_factor": float("nan")}, "streak_factor must be a number"),
        (Arena, {"base": "1e999"}, "base must be"),
        (Transfer, {"draws": "perhaps"}, "on or off"),
        (Transfer, {"floor": 1}, "no setting “floor”"),
        (Margin, {"min_move": 200}, r"min_move \(200\) cannot be above max_move \(150\)"),
        (Climb, {"min_loss": -1}, "min_loss must be"),
    ],
)
def test_impossible_settings_are_refused_by_name(system, settings, message):
    with pytest.raises(Refused, match=message):
        system.configure(settings)


@pytest.mark.parametrize(
    ("system", "sides", "message"),
    [
        (Transfer(), [((1,), 1)], "at least two sides"),
        (Transfer(), [((1,), 1), ((), 2)], "Each side needs"),
        (Transfer(), [((1,), 1), ((1,), 2)], "twice"),
        (Transfer(), [((1,), 1), ((2, 3), 2)], "same number"),
        (Transfer(), [((1,), 1), ((2,), 2), ((3,), 3)], "at most 2 sides"),
        (Transfer(), [((1,), 1, 3), ((2,), 2)], "every side, or for none"),
        (Transfer(), [((1,), 1, 3), ((2,), 2, 0.1234)], "three decimals"),
        (Transfer(draws=False), [((1,), 1), ((2,), 1)], "draw"),
        (Climb(), [((1,), 1), ((2,), 1)], "draw"),
        (Margin(), [((1,), 1, 2), ((2,), 1, 2)], "draw"),
        (Margin(), [((1,), 1), ((2,), 2)], "need a score"),
        (Margin(), [((1,), 1, 2), ((2,), 2, 2)], "higher"),
    ],
)
def test_impossible_results_are_refused(system, sides, message):
    with pytest.raises(Refused, match=message):
        system.check([Side(*side) for side in sides])


@pytest.mark.parametrize(
    "statistics", [{1: Statistics(kd=float("nan"))}, {1: Statistics(objective=101)}, {3: Statistics()}]
)
def test_impossible_statistics_are_refused(statistics):
    with pytest.raises(Refused):
        check_statistics(duel(1, 2).sides, statistics)


@pytest.mark.parametrize("name", SYSTEMS)
def test_a_multiplier_of_zero_moves_nobody_whatever_the_minimums(name):
    system = SYSTEMS[name]()
    match = duel(1, 2, multiplier=0, statistics={1: Statistics(kd=3)})
    assert changes(system, match, states_of(system, [1000, 1000])) == [0, 0]
