import pytest

from league.forecasts import services
from league.forecasts.rules import simulation


@pytest.fixture(autouse=True)
def quickly(monkeypatch):
    monkeypatch.setattr(simulation, "MOST_RUNS", 100)
    monkeypatch.setattr(services, "REST", 0)
