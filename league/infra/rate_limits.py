from datetime import timedelta
from math import ceil
from typing import NamedTuple

from django.contrib.sessions.backends.db import SessionStore
from django.core.cache import caches
from django.utils import timezone
from django.utils.translation import gettext as _
from django.utils.translation import ngettext

from league.infra.db import instances
from league.infra.models import Usage
from league.infra.text import hashed
from ratings.errors import Refused


class TooOften(Refused):
    def __init__(self, seconds: int) -> None:
        if seconds < 120:
            wait = ngettext("%(count)s second", "%(count)s seconds", seconds) % {"count": seconds}
        else:
            minutes = ceil(seconds / 60)
            wait = ngettext("%(count)s minute", "%(count)s minutes", minutes) % {"count": minutes}
        super().__init__(_("That is too many in a short time. Try again in %(wait)s.") % {"wait": wait})
        self.retry_after = seconds


class Limit(NamedTuple):
    """A rate limit that all processes share."""

    name: str
    times: int
    seconds: int

    def spend(self, who: object) -> None:
        """Count one use, or raise `TooOften`. This writes, so it cannot be called inside a snapshot."""
        key, left = self.period_of(who)
        usage = Usage(key=key, count=1, expires_at=timezone.now() + timedelta(seconds=left))
        if not instances.add_or_count(usage, "count", self.times):
            raise TooOften(left)

    def period_of(self, who: object) -> tuple[str, int]:
        """The key to count under, and the seconds until it changes."""
        period, elapsed = divmod(int(timezone.now().timestamp()), self.seconds)
        return hashed(f"{self.name}:{period}:{who}"), self.seconds - elapsed


class LocalLimit(Limit):
    """Each process counts for itself, so that a read never waits for SQLite's write lock."""

    def spend(self, who: object) -> None:
        key, left = self.period_of(who)
        caches["usage"].add(key, 0, 2 * self.seconds)
        if caches["usage"].incr(key) > self.times:
            raise TooOften(left)


def clear_expired_usage() -> None:
    Usage.objects.filter(expires_at__lt=timezone.now()).delete()


def clear_expired_sessions() -> None:
    SessionStore.clear_expired()
