import pytest

from league.core.rules.scales import Scale


@pytest.mark.parametrize(
    ("low", "high", "ticks"), [(1484, 1531, [1480, 1500, 1520, 1540]), (0, 0, [0, 10]), (-70, 130, [-100, 0, 100, 200])]
)
def test_a_scale_runs_between_round_numbers(low, high, ticks):
    assert Scale.covering(low, high, most_steps=4, least_step=10).ticks == ticks


def test_places_are_percentages_from_the_top_left():
    scale = Scale(0.5, 1, 0.25)
    assert (scale.across(0.6), scale.down(0.6)) == ("20.00", "80.00")
    assert scale.gridlines("{:.0%}") == [("100.00", "50%"), ("50.00", "75%"), ("0.00", "100%")]
