import pytest
from django.core.cache import caches

from tests.reporting.cast import organiser
from tests.support.api import Api
from tests.support.factories import player, season


@pytest.fixture(autouse=True)
def fresh_read_limits():
    caches["usage"].clear()


@pytest.fixture
def ladder(db):
    for name in ("Ada", "Bob", "Cy", "Di"):
        player(name)
    return season()


@pytest.fixture
def staff(ladder):
    return Api(organiser(ladder))
