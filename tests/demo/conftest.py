import pytest

from league.demo import access


@pytest.fixture(autouse=True)
def closed_afterwards(monkeypatch):
    monkeypatch.setattr(access, "_key", None)
