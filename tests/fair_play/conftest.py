import pytest

from tests.fair_play.cast import guarded_season, staff_of


@pytest.fixture
def ladder(db):
    return guarded_season()


@pytest.fixture
def staff(ladder):
    return staff_of(ladder)
