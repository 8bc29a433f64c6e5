import pytest
from django.contrib.auth.models import User

from tests.accounts.visitors import PASSWORD
from tests.support.factories import play, season
from tests.support.forms import Organiser


@pytest.fixture
def admin(owner):
    return Organiser(owner)


@pytest.fixture
def olive(db):
    return Organiser(User.objects.create_user("olive", "olive@example.com", PASSWORD))


@pytest.fixture
def hers(olive):
    hers = season("hers", visibility="private")
    hers.organisers.add(olive.user)
    play(hers, "Ada>Bob")
    return hers


@pytest.fixture
def with_email(settings):
    settings.EMAIL_URL = "consolemail://"


@pytest.fixture
def required(settings):
    """The site requires two-factor sign-in of its staff."""
    settings.STAFF_TWO_FACTOR = True
