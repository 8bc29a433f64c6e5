from functools import partial

import pytest

from tests.queues.cast import pass_time, queue_for
from tests.support.factories import season


@pytest.fixture
def ladder(db):
    return season(system="arena")


@pytest.fixture
def queue(ladder):
    return queue_for(ladder)


@pytest.fixture
def wait(monkeypatch):
    return partial(pass_time, monkeypatch)
