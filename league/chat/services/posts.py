"""Owing a channel a message, and sending what is owed. Call `show` and `refresh` in the transaction that is the cause.

A post is worded as it is sent, so after an outage each message is sent once, in order, and says what is true by then.
"""

import time
from collections.abc import Callable, Collection, Mapping
from datetime import timedelta
from typing import Any

from django.db import transaction
from django.db.models import Case, F, QuerySet, Value, When
from django.utils import timezone
from django.utils.translation import gettext as _

from league.chat.models import Channel, Delivery, Post
from league.chat.rules.messages import Gone, Message, MessageGone, Platform, Rejected, TryLater
from league.infra import jobs
from league.infra.batches import batches
from league.infra.db import instances
from league.infra.db.prepared import prepared
from league.infra.db.reads import snapshot
from league.infra.job_alerts import deliver_on_commit
from league.infra.languages import in_language
from league.infra.models import Job
from league.infra.text import hashed
from ratings.errors import Refused

Wording = Callable[[Channel, int], Message | None]
"""Words a post about the subject with that id. `None` leaves the channel as it is."""

FIRST_PAUSE = timedelta(seconds=2)
LONGEST_PAUSE = timedelta(minutes=2)
# A shorter wait than this is spent in place, which is quicker than coming back with the next sweep.
LONGEST_SLEEP = timedelta(seconds=2)
KEPT_FOR = timedelta(days=1)


@transaction.atomic(savepoint=False)
def show(channel: Channel, kind: str, *subjects: int, afresh: bool = False) -> None:
    """Post a message about each subject, or bring the one that there is up to date. `afresh` always posts a new one."""
    if not (subjects and (delivery := _delivery_to(channel.pk))):
        return
    if afresh:
        channel.posts.filter(kind=kind, subject__in=subjects).delete()
    if len(subjects) == 1 and instances.add_if_new(
        Post(channel=channel, kind=kind, subject=subjects[0], delivery=delivery, version=1)
    ):
        return
    Post.objects.bulk_create((Post(channel=channel, kind=kind, subject=pk) for pk in subjects), ignore_conflicts=True)
    _owe(channel.posts.filter(kind=kind, subject__in=subjects), delivery)


def refresh(kind: str, subjects: Collection[int]) -> None:
    """Bring up to date whatever messages there are about these subjects. With none, it is one query."""
    for batch in batches(list(subjects)):
        for channel in sorted(set(_channels_showing(kind, batch))):
            with transaction.atomic():
                if delivery := _delivery_to(channel):
                    _owe(Post.objects.filter(kind=kind, subject__in=batch, channel=channel), delivery)


@prepared
def _channels_showing(kind: str, subjects: Collection[int]) -> QuerySet[Post, int]:
    return Post.objects.filter(kind=kind, subject__in=subjects).values_list("channel", flat=True)


def _owe(posts: QuerySet[Post], delivery: Delivery) -> None:
    """One that is in the line already keeps its place."""
    place = Case(When(delivery=delivery, then="owed_at"), default=Value(timezone.now()))
    posts.update(owed_at=place, delivery=delivery, version=F("version") + 1)


def _delivery_to(channel_id: int) -> Delivery | None:
    """The lock keeps a delivery from finishing while a post is joining it."""
    if not _lock_if_active(channel_id):
        return None
    if (delivery := _live_delivery.first(channel_id)) is None:
        instances.add(delivery := Delivery(channel_id=channel_id))
        deliver_on_commit(delivery)
    return delivery


@prepared
def _lock_if_active(channel: int) -> QuerySet[Channel, Any]:
    return Channel.objects.select_for_update(no_key=True).filter(pk=channel, active=True).values("pk")


@prepared
def _live_delivery(channel: int) -> QuerySet[Delivery]:
    live: QuerySet[Delivery] = Delivery.objects.unfinished().filter(channel=channel, state__in=Job.LIVE)
    return live.order_by("pk")


def send_posts(delivery: Delivery, wordings: Mapping[str, Wording], platform: Platform) -> None:
    while post := _next_or_finish(delivery):
        try:
            _send(post, wordings[post.kind], platform)
        except TryLater as error:
            if not _wait(delivery, error):
                return
        except (Gone, Rejected) as error:
            Channel.objects.filter(pk=post.channel_id).update(trouble=str(error))
            raise Refused(str(error)) from None
        else:
            if not Post.objects.filter(pk=post.pk, version=post.version).update(delivery=None):
                # It changed meanwhile. A busy queue's message must not keep the others waiting.
                Post.objects.filter(pk=post.pk).update(owed_at=timezone.now())
            Channel.objects.filter(pk=post.channel_id).exclude(trouble="").update(trouble="")
            delivery.tries = 0


@transaction.atomic
def _next_or_finish(delivery: Delivery) -> Post | None:
    channel = Channel.objects.select_for_update(no_key=True).filter(pk=delivery.channel_id).first()
    if channel and not channel.active:
        raise Refused(_("Not sent: the channel has been switched off."))
    post = delivery.posts.order_by("owed_at", "pk").first()
    if post is None:
        jobs.finish(delivery)
    return post


def _send(post: Post, wording: Wording, platform: Platform) -> None:
    with snapshot(), in_language():
        channel = Channel.objects.select_related("competition").filter(pk=post.channel_id).first()
        message = wording(channel, post.subject) if channel else None
    if not (channel and message):
        return
    digest, stored = hashed(repr(message)), Post.objects.filter(pk=post.pk)
    try:
        if not post.message_id:
            post.message_id = platform.post(channel.uid, message, hashed(f"{post.pk} {post.created_at}")[:25])
        elif digest != post.digest:
            platform.edit(channel.uid, post.message_id, message)
    except MessageGone:
        # Whoever deleted it did not want it there.
        stored.delete()
    else:
        stored.update(message_id=post.message_id, digest=digest, worded_at=timezone.now())


def _wait(delivery: Delivery, error: TryLater) -> bool:
    """Wait here and return true, or else hand the delivery back until it is worth trying again."""
    backoff = min(FIRST_PAUSE * 2 ** min(delivery.tries, 10), LONGEST_PAUSE)
    pause = backoff if error.seconds is None else timedelta(seconds=error.seconds)
    delivery.tries += 1
    if error.seconds is not None and pause <= LONGEST_SLEEP and delivery.tries == 1:
        time.sleep(pause.total_seconds())
        return True
    Delivery.objects.filter(pk=delivery.pk).update(tries=delivery.tries)
    jobs.put_off(delivery, timezone.now() + pause, str(error))
    return False


def clear_old_deliveries() -> None:
    Delivery.objects.filter(finished_at__lt=timezone.now() - KEPT_FOR).delete()
