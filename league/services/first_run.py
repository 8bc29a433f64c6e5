"""The one-time link that creates a site's first administrator, so that there need be no default password."""

import secrets
from datetime import timedelta

from django.contrib.auth.models import User
from django.core.cache import caches
from django.db import transaction
from django.urls import reverse
from django.utils.translation import gettext as _

from league.rules.hashing import hashed
from league.services import audit
from ratings.errors import Refused

LIFETIME = timedelta(days=1)


def has_staff() -> bool:
    return User.objects.filter(is_staff=True, is_active=True).exists()


def create_setup_link() -> str:
    """Its path on the site. Only a hash of it is stored."""
    token = secrets.token_urlsafe(24)
    caches["database"].set(_key(token), True, LIFETIME.total_seconds())
    return reverse("first-run", args=[token])


def is_usable(token: str) -> bool:
    return not has_staff() and _key(token) in caches["database"]


@transaction.atomic
def create_administrator(token: str, user: User) -> User:
    """Save `user` with every right, and use the link up."""
    # Of two requests at once, only one can delete the row.
    if not (is_usable(token) and caches["database"].delete(_key(token))):
        raise Refused(_("This link has been used already, or has expired."))
    user.is_staff = user.is_superuser = True
    user.save()
    audit.log(user, "site.set_up")
    return user


def _key(token: str) -> str:
    return f"first-run:{hashed(token)}"
