"""Who may become the demo's organiser or player without a password.

Only `serve --demo` opens the demo, and only on a database that it built. That is remembered in the memory of the
process and its children, so no setting, file or backup can switch it on.
"""

import secrets
from enum import StrEnum

from django.contrib.auth.models import User
from django.db.models import QuerySet
from django.utils.crypto import constant_time_compare

# No form or command accepts a username with a space, so these cannot be real people's accounts.
PREFIX = "demo "


class Role(StrEnum):
    ORGANISER = "organiser"
    PLAYER = "player"

    @property
    def username(self) -> str:
        return PREFIX + self.value


_key: str | None = None


def demo_accounts() -> QuerySet[User]:
    return User.objects.filter(username__startswith=PREFIX, is_active=True)


def holds_demo() -> bool:
    return demo_accounts().filter(username=Role.ORGANISER.username).exists()


def open_demo(*, needs_key: bool) -> str:
    """Returns the key that visitors must bring, if any. It is new with each start."""
    global _key
    _key = secrets.token_urlsafe(16) if needs_key else ""
    return _key


def is_open() -> bool:
    return _key is not None


def admits(key: str) -> bool:
    return _key is not None and (not _key or constant_time_compare(key, _key))


def retire_demo() -> None:
    """The data is a real site's from now on. Sessions and API tokens that visitors got in the demo stop working."""
    if demo_accounts().exists():
        demo_accounts().update(is_active=False)
