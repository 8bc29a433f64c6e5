import pytest
from django.core.cache import caches

from tests.api.clients import Api
from tests.factories import player, season
from tests.reporting_cast import organiser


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
