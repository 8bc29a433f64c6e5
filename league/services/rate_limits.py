"""Rate limits that hold across processes."""

from datetime import timedelta
from hashlib import sha256
from math import ceil
from typing import NamedTuple

from django.db.models import F
from django.utils import timezone
from django.utils.translation import ngettext

from league.models import Usage
from ratings.errors import Refused


class TooOften(Refused):
    def __init__(self, seconds: int) -> None:
        minutes = ceil(seconds / 60)
        message = ngettext(
            "That is too many in a short time. Try again in %(count)s minute.",
            "That is too many in a short time. Try again in %(count)s minutes.",
            minutes,
        )
        super().__init__(message % {"count": minutes})
        self.retry_after = seconds


class Limit(NamedTuple):
    name: str
    times: int
    seconds: int

    def spend(self, who: object) -> None:
        """Count one use, or raise `TooOften`. This writes, so it cannot be called inside a snapshot."""
        now = timezone.now()
        period, elapsed = divmod(int(now.timestamp()), self.seconds)
        left = self.seconds - elapsed
        key = sha256(f"{self.name}:{period}:{who}".encode()).hexdigest()
        Usage.objects.bulk_create([Usage(key=key, expires_at=now + timedelta(seconds=left))], ignore_conflicts=True)
        if not Usage.objects.filter(key=key, count__lt=self.times).update(count=F("count") + 1):
            raise TooOften(left)


def clear_expired_usage() -> None:
    Usage.objects.filter(expires_at__lt=timezone.now()).delete()
