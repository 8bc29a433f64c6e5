"""What a receiver's answer means, and when to write to it again."""

import math
from collections.abc import Mapping
from contextlib import suppress
from dataclasses import dataclass, field
from datetime import datetime, timedelta
from email.utils import parsedate_to_datetime

FIRST_WAIT = timedelta(seconds=10)
LONGEST_WAIT = timedelta(hours=1)
GIVE_UP_AFTER = timedelta(days=1)
SLACK_INTERVAL = timedelta(seconds=1)


@dataclass(frozen=True)
class Answer:
    status: int | None
    """`None` if there was no answer."""
    text: str = ""
    headers: Mapping[str, str] = field(default_factory=dict)
    """By their names in lower case."""

    @property
    def is_success(self) -> bool:
        return self.status is not None and 200 <= self.status < 300

    @property
    def is_temporary(self) -> bool:
        return self.status is None or self.status in (408, 425, 429) or self.status >= 500

    def ends_the_webhook(self, *, chat: bool) -> bool:
        """Discord restricts those who keep calling a webhook that is revoked or deleted."""
        return self.status in ((401, 403, 404, 410) if chat else (410,))

    def quiet_time(self, now: datetime) -> timedelta:
        """How long the receiver asks to be left alone."""
        asked = self.headers.get("retry-after")
        if asked is None and self.headers.get("x-ratelimit-remaining") == "0":
            asked = self.headers.get("x-ratelimit-reset-after")
        return timedelta(seconds=min(max(_seconds(asked or "0", now), 0), GIVE_UP_AFTER.total_seconds()))


def next_try(answer: Answer, tries: int, first_owed: datetime, now: datetime) -> datetime | None:
    """`None` is to give up."""
    if not answer.is_temporary:
        return None
    backoff = min(FIRST_WAIT * 3 ** min(tries - 1, 10), LONGEST_WAIT)
    asked = answer.quiet_time(now)
    moment = now + (asked if asked and answer.status == 429 else max(asked, backoff))
    return moment if moment <= first_owed + GIVE_UP_AFTER else None


def _seconds(text: str, now: datetime) -> float:
    """`Retry-After` is a number of seconds or a date."""
    with suppress(ValueError):
        return 0 if math.isnan(seconds := float(text)) else seconds
    with suppress(ValueError, TypeError, OverflowError):
        return (parsedate_to_datetime(text) - now).total_seconds()
    return 0
