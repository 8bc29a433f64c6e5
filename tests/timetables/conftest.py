from datetime import timedelta

import pytest
from django.utils import timezone

from league.timetables.services.calls import call_when_due
from tests.support.api import Api
from tests.timetables.day import NINE, Day


@pytest.fixture
def clock(monkeypatch):
    """Sets the time, in minutes after nine, and lets the worker look for matches to call."""

    def clock(minutes):
        monkeypatch.setattr(timezone, "now", lambda: NINE + timedelta(minutes=minutes))
        call_when_due()

    return clock


@pytest.fixture
def day(owner, clock, settings):
    settings.TIME_ZONE = "UTC"
    clock(-60)
    api = Api(owner)
    return lambda competition: Day(api, competition)
