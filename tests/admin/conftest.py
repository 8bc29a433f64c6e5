import pytest
from django.contrib.auth.models import User

from tests.admin.forms import Organiser


@pytest.fixture
def admin(owner):
    return Organiser(owner)


@pytest.fixture
def olive(db):
    """Has no staff flag: she gets in only by being named an organiser."""
    return Organiser(User.objects.create_user("olive", password="correct horse battery"))
