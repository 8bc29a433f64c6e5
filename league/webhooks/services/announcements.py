"""Setting webhooks up, and owing them news. An address is as good as a password, so the change log never holds one."""

from collections.abc import Sequence
from contextlib import suppress
from ipaddress import ip_address

import httpx
from django.conf import settings
from django.db import transaction
from django.utils import timezone
from django.utils.translation import gettext as _

from league.core.models import Competition
from league.core.services import audit
from league.core.services.validation import validate
from league.infra.batches import batches
from league.infra.db.writes import insert_for_each
from league.infra.delivery import deliver_on_commit
from league.queues.models import Queue
from league.queues.services.news import LobbyNews
from league.webhooks.models import Topic, Webhook, WebhookDelivery
from league.webhooks.rules import new_secret
from league.webhooks.services.transport import check_address
from ratings.errors import Refused

SUBJECTS_PER_DELIVERY = 500


def announce(competition: Competition | None, topic: Topic, subjects: Sequence[int]) -> None:
    """Owe news of these ids to every webhook concerned. Call it in the transaction that makes the news.

    It is one query, however many webhooks there are. The workers' sweep finds the deliveries.
    """
    for batch in batches(subjects, SUBJECTS_PER_DELIVERY):
        delivery = WebhookDelivery(competition=competition, topic=topic, subjects=list(batch))
        insert_for_each(delivery, "webhook", Webhook.objects.told_of(competition, topic))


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
    _check_url(webhook.url)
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
    """Not from a public season to a private one: its channels were chosen for news that anyone could read."""
    if successor.is_public or not competition.is_public:
        for webhook in competition.webhooks.filter(active=True):
            webhook.pk, webhook.competition = None, successor
            webhook.save()


def _check_url(text: str) -> None:
    """What can be told without the network. A name is checked whenever something is sent to it."""
    try:
        url = httpx.URL(text)
    except httpx.InvalidURL:
        raise Refused(_("That address cannot be read.")) from None
    if not 0 < (80 if url.port is None else url.port) < 2**16:
        raise Refused(_("A port is a number from 1 to 65535."))
    address = None
    with suppress(ValueError):
        address = ip_address(url.raw_host.decode())
    if address:
        check_address(address)
