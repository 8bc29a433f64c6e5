import pytest

from league.stories.services import chronicles


@pytest.fixture(autouse=True)
def tireless_worker(db, monkeypatch):
    monkeypatch.setattr(chronicles, "REST", 0)
