"""Setting webhooks up, announcing what has happened, and delivering each announcement to a checked address.

An address is as good as a password, so the change log never holds one. Each webhook's deliveries go one at a time, in
order, so a slow receiver holds up only itself.
"""

import time
from collections.abc import Sequence
from datetime import datetime, timedelta
from typing import Any

import httpx
import msgspec
from django.conf import settings
from django.db import transaction
from django.db.models import QuerySet
from django.utils import timezone
from django.utils.encoding import iri_to_uri
from django.utils.translation import gettext as _

from league.core.models import Competition
from league.core.services import audit
from league.core.services.validation import validate
from league.infra import jobs, outbound
from league.infra.batches import Progress, batches
from league.infra.db import instances
from league.infra.db.prepared import prepared
from league.infra.db.reads import snapshot
from league.infra.environment import version
from league.infra.job_alerts import deliver_on_commit
from league.infra.languages import in_language
from league.infra.models import LEASE, Job
from league.infra.receivers import Answer
from league.queues.models import Queue
from league.queues.services.news import LobbyNews
from league.webhooks import rules
from league.webhooks.models import Topic, Webhook, WebhookDelivery
from league.webhooks.queries import announcement
from league.webhooks.rules import SLACK_INTERVAL, new_secret, next_try, signed_headers
from ratings.errors import Refused

SUBJECTS_PER_DELIVERY = 500


def announce(competition: Competition | None, topic: Topic, subjects: Sequence[int]) -> None:
    """Owe news of these ids to every webhook concerned. Call it in the transaction that makes the news.

    It is one query, however many webhooks there are. The workers' sweep finds the deliveries.
    """
    for batch in batches(subjects, SUBJECTS_PER_DELIVERY):
        delivery = WebhookDelivery(competition=competition, topic=topic, subjects=list(batch))
        instances.add_for_each(delivery, "webhook", _told_of.sql(competition, topic))


@prepared
def _told_of(competition: Competition | None, topic: Topic) -> QuerySet[Webhook, Any]:
    return Webhook.objects.told_of(competition, topic).order_by().values_list("pk")


def announce_at_once(queue: Queue, news: LobbyNews, ids: Sequence[int]) -> None:
    """A ready check is too short to wait for the sweep, which is what sends other news through Redis."""
    now, topic = timezone.now(), Topic(news.value)
    announce(queue.competition, topic, ids)
    if settings.REDIS_URL and ids:
        for delivery in WebhookDelivery.objects.due().filter(topic=topic, due_at__gte=now).only("pk"):
            deliver_on_commit(delivery)


@transaction.atomic
def save_webhook(webhook: Webhook, actor: audit.Actor) -> None:
    validate(webhook)
    outbound.check_url(webhook.url)
    webhook.quiet_until = timezone.now()
    webhook.save()
    facts = {"name": webhook.name, "competition": webhook.competition, "active": webhook.active}
    audit.log(actor, "webhook.saved", after=facts)


@transaction.atomic
def delete_webhook(webhook: Webhook, actor: audit.Actor) -> None:
    audit.log(actor, "webhook.deleted", before={"name": webhook.name})
    webhook.delete()


@transaction.atomic
def replace_secret(webhook: Webhook, actor: audit.Actor) -> None:
    Webhook.objects.filter(pk=webhook.pk).update(secret=new_secret())
    audit.log(actor, "webhook.secret_replaced", after={"name": webhook.name})


def send_test(webhook: Webhook) -> WebhookDelivery:
    delivery = webhook.deliveries.create(topic=Topic.TEST)
    deliver_on_commit(delivery)
    return delivery


def carry_webhooks_over(competition: Competition, successor: Competition) -> None:
    """Give the next season the same webhooks, unless it turns private: those channels were chosen for public news."""
    if successor.is_public or not competition.is_public:
        for webhook in competition.webhooks.filter(active=True):
            webhook.pk, webhook.competition = None, successor
            webhook.save()


# A shorter wait than this is spent in place, which is quicker than coming back with the next sweep.
LONGEST_PAUSE = timedelta(seconds=2)
MOST_LEASES_IN_LINE = 60
KEPT_FOR = timedelta(days=30)
DISCORD_HOSTS = ("discord.com", "discordapp.com")


def send_delivery(delivery_id: int) -> None:
    jobs.run(WebhookDelivery, delivery_id, _send)
    if failed := WebhookDelivery.objects.filter(pk=delivery_id, state=Job.State.FAILED).first():
        _wake_next(failed.webhook_id)


def clear_old_deliveries() -> None:
    WebhookDelivery.objects.filter(created_at__lt=timezone.now() - KEPT_FOR).delete()


def _send(delivery: WebhookDelivery, progress: Progress) -> None:
    if delivery.topic != Topic.TEST and _waits_in_line(delivery):
        return
    webhook = _still_concerned(delivery)
    pause = webhook.quiet_until - timezone.now()
    if pause > LONGEST_PAUSE:
        jobs.put_off(delivery, webhook.quiet_until, delivery.error)
        return
    time.sleep(max(0, pause.total_seconds()))
    answer = outbound.post(*_request(webhook, delivery))
    _record(webhook, delivery, answer, timezone.now())


def _line(webhook_id: int) -> QuerySet[WebhookDelivery]:
    owed = WebhookDelivery.objects.filter(webhook=webhook_id, finished_at=None)
    return owed.exclude(state=Job.State.FAILED).exclude(topic=Topic.TEST).order_by("pk")


@transaction.atomic
def _waits_in_line(delivery: WebhookDelivery) -> bool:
    """The lock keeps the one in front from ending, and looking for its follower, until this one is waiting."""
    ahead = _line(delivery.webhook_id).filter(pk__lt=delivery.pk)
    first = ahead.select_for_update().first()
    if first:
        # It will be woken in its turn. Were a long line to look again every lease, the workers would do little else.
        patience = LEASE * ahead[:MOST_LEASES_IN_LINE].count()
        jobs.put_off(delivery, max(first.due_at, timezone.now()) + patience, delivery.error)
    return first is not None


def _wake_next(webhook_id: int) -> None:
    if following := _line(webhook_id).first():
        untried = WebhookDelivery.objects.filter(pk=following.pk, state=Job.State.WAITING, tries=0)
        if untried.update(due_at=timezone.now()):
            deliver_on_commit(following)


def _still_concerned(delivery: WebhookDelivery) -> Webhook:
    webhooks: QuerySet[Webhook] = Webhook.objects.all()
    if delivery.topic != Topic.TEST:
        webhooks = Webhook.objects.told_of(delivery.competition, Topic(delivery.topic))
    if webhook := webhooks.filter(pk=delivery.webhook_id).first():
        return webhook
    raise Refused(_("Not sent: the webhook has been switched off or changed, or the competition made private."))


def _request(webhook: Webhook, delivery: WebhookDelivery) -> tuple[httpx.URL, bytes, dict[str, str]]:
    with snapshot(), in_language():
        lines, path, data = announcement(WebhookDelivery.objects.get(pk=delivery.pk))
    url, headers = httpx.URL(webhook.url), {"Content-Type": "application/json"}
    text, link = "\n".join(lines), settings.SITE_URL + path
    # Discord also takes messages in Slack's format.
    if webhook.format == Webhook.Format.DISCORD or url.host.endswith(DISCORD_HOSTS):
        url = url.copy_with(raw_path=rules.with_discord_version(url.raw_path.decode()).encode())
        headers["User-Agent"] = f"DiscordBot ({iri_to_uri(settings.SITE_URL)}, {version()}) Ladderhouse"
    if webhook.format == Webhook.Format.DISCORD:
        # Without `wait`, Discord answers with success even for a message that it did not save.
        return url.copy_set_param("wait", "true"), msgspec.json.encode(rules.for_discord(text, link)), headers
    if webhook.format == Webhook.Format.SLACK:
        return url, msgspec.json.encode(rules.for_slack(text, link)), headers
    body = msgspec.json.encode({"type": delivery.topic, "timestamp": delivery.created_at, "data": data})
    return url, body, headers | signed_headers(webhook.secret, str(delivery.message_id), int(time.time()), body)


def _record(webhook: Webhook, delivery: WebhookDelivery, answer: Answer, now: datetime) -> None:
    tries = delivery.tries + 1
    WebhookDelivery.objects.filter(pk=delivery.pk).update(tries=tries, status_code=answer.status, answer=answer.text)
    # An answer from the old address says nothing about one that has been entered since.
    unchanged = Webhook.objects.filter(pk=webhook.pk, url=webhook.url)
    interval = SLACK_INTERVAL if webhook.format == Webhook.Format.SLACK else timedelta()
    unchanged.update(quiet_until=now + max(answer.quiet_time(now), interval))
    if answer.is_success:
        with transaction.atomic():
            jobs.finish(delivery)
            _wake_next(webhook.pk)
    elif rules.ends_the_webhook(answer, chat=webhook.format != Webhook.Format.JSON):
        unchanged.update(active=False)
        raise Refused(_("%(problem)s The webhook has been switched off.") % {"problem": _problem(answer)})
    elif delivery.topic != Topic.TEST and (moment := next_try(answer, tries, delivery.created_at, now)):
        jobs.put_off(delivery, moment, _problem(answer))
    else:
        raise Refused(_problem(answer))


def _problem(answer: Answer) -> str:
    if answer.status is None:
        return _("The receiver did not answer: %(reason)s") % {"reason": answer.text}
    if 300 <= answer.status < 400:
        return _("The receiver answered with a redirect, which is never followed. Enter its final address.")
    return _("The receiver answered with error %(status)s.") % {"status": answer.status}
