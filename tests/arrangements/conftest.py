from datetime import timedelta

import pytest
from django.utils import timezone

from tests.arrangements.cast import march
from tests.reporting.cast import account
from tests.tournaments.building import round_robin


@pytest.fixture
def clock(monkeypatch):
    def clock(*moment, later=timedelta()):
        now = march(*moment) + later
        monkeypatch.setattr(timezone, "now", lambda: now)

    clock(3, 9)
    return clock


@pytest.fixture
def box(db, clock, settings):
    """Four players, of whom Di has no account, with until the end of March to play one another."""
    settings.EMAIL_URL = "consolemail://"
    for name in ("Ada", "Bo", "Cy"):
        account(name)
    return round_robin(["Ada", "Bo", "Cy", "Di"], ends_on="2031-03-31")
