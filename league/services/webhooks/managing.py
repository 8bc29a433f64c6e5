"""Setting webhooks up. An address is as good as a password, so the change log never holds one."""

from contextlib import suppress
from ipaddress import ip_address

import httpx
from django.db import transaction
from django.utils import timezone
from django.utils.translation import gettext as _

from league.models import Competition, Webhook, WebhookDelivery
from league.models.webhook import Topic
from league.rules.webhooks.signing import new_secret
from league.services import audit
from league.services.delivery import deliver_on_commit
from league.services.validation import validate
from league.services.webhooks.posting import check_address
from ratings.errors import Refused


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
