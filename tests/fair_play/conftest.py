from datetime import timedelta

import pytest
from django.utils import timezone

from tests.fair_play.cast import guarded_season, staff_of


@pytest.fixture
def ladder(db):
    return guarded_season()


@pytest.fixture
def staff(ladder):
    return staff_of(ladder)


@pytest.fixture
def travel(monkeypatch):
    """Move the clock on, or to a moment. No job runs."""
    real = timezone.now

    def travel(to=None, **time):
        offset = (to or timezone.now() + timedelta(**time)) - real()
        monkeypatch.setattr(timezone, "now", lambda: real() + offset)

    return travel
