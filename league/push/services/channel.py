"""The outbox's channel for phones. It sends the start of the email, and a tap opens the email's link."""

from collections.abc import Sequence
from concurrent.futures import ThreadPoolExecutor
from datetime import datetime, timedelta
from functools import partial
from typing import Any

from django.conf import settings
from django.contrib.auth.models import User
from django.db import connection, transaction
from django.db.models import Exists, OuterRef, QuerySet
from django.utils import timezone

from league.infra import outbox
from league.infra.batches import batches
from league.infra.db.prepared import prepared
from league.infra.models import Message
from league.infra.tasks import attempt
from league.push.models import Subscription
from league.push.rules import notification_from
from league.push.services.devices import push, site_can_push
from league.queues.models import Seat
from league.queues.rules.ready_check import Answer
from league.queues.services.news import MATCH_FOUND
from league.timetables.services.calls import CALLED

NAME = "push"
URGENT = (MATCH_FOUND, CALLED)
CALL_LASTS, NEWS_LASTS = timedelta(minutes=15), timedelta(days=2)
FIRST_PAUSE, LONGEST_PAUSE = timedelta(seconds=2), timedelta(hours=1)
# Anyone can read a locked screen, so neither a password's link nor a sanction belongs there.
CONFIDENTIAL = ("accounts.", "fair_play.")

# It starts no thread until it has work.
_fast_lane = ThreadPoolExecutor(8, "push")


class Push:
    def is_set_up(self) -> bool:
        return site_can_push() and bool(_any_subscription())

    def carries(self, kind: str) -> bool:
        """Email tells of a ready check only those who asked. `tell_of_ready_checks` pushes it to everyone."""
        return kind != MATCH_FOUND and not kind.startswith(CONFIDENTIAL)

    def reaches(self, user: User | None) -> bool:
        return user is not None and Subscription.objects.in_use().filter(user=user).exists()

    def send(self, user: User | None, draft: outbox.Draft, text: str) -> None:
        """It never fails, since no administrator could mend a phone. The account page shows a device that does."""
        message = draft.message
        assert message
        notification = notification_from(text, settings.SITE_URL, tag=str(message.pk))
        until = _useful_until(message, draft)
        answers = [
            push(each, notification, left, is_urgent=message.kind in URGENT)
            for each in Subscription.objects.in_use().filter(user=user).order_by("is_failing", "-pk")
            if (left := until - timezone.now()) > timedelta()
        ]
        # Trying again would repeat it on any device that has taken it.
        if any(each.is_temporary for each in answers) and not any(each.is_success for each in answers):
            now, pause = timezone.now(), min(FIRST_PAUSE * 3 ** min(message.attempt - 1, 10), LONGEST_PAUSE)
            again = now + max(pause, *(each.quiet_time(now) for each in answers))
            if again < until:
                raise outbox.Postponed("The push service did not take it.", again)


def tell_of_ready_checks(lobby_ids: Sequence[int]) -> None:
    """Tell whoever has a seat to accept in these lobbies, and has not been told."""
    told = Message.objects.filter(kind=MATCH_FOUND, channel=NAME, subject=OuterRef("pk"))
    has_device = Exists(Subscription.objects.in_use().filter(user=OuterRef("player__user")))
    for batch in batches(lobby_ids if lobby_ids and Push().is_set_up() else ()):
        seats = Seat.objects.filter(has_device, ~Exists(told), lobby__in=batch, live=True, answer=Answer.PENDING)
        found = seats.values_list("pk", "player__user")
        outbox.owe([Message(kind=MATCH_FOUND, channel=NAME, subject=seat, user_id=user) for seat, user in found])


def hurry_urgent(messages: Sequence[Message]) -> None:
    """Send these from this process once they are committed, since every worker may be waiting for a mail server.

    They remain ordinary jobs, which a worker sends if this process does not.
    """
    for message in messages:
        if message.channel == NAME and message.kind in URGENT:
            transaction.on_commit(partial(_fast_lane.submit, _send_now, message.pk), robust=True)


def _send_now(message_id: int) -> None:
    attempt(partial(outbox.send_message, message_id))
    connection.close()


def _useful_until(message: Message, draft: outbox.Draft) -> datetime:
    if message.kind == MATCH_FOUND and isinstance(due_at := draft.facts["due_at"], datetime):
        return due_at
    return message.created_at + (CALL_LASTS if message.kind in URGENT else NEWS_LASTS)


@prepared
def _any_subscription() -> QuerySet[Subscription, Any]:
    return Subscription.objects.order_by().values_list("pk")[:1]
