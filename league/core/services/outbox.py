"""Email and webhook messages that were not sent. They wait until somebody has them sent, or dismisses them."""

from collections.abc import Sequence
from typing import NamedTuple

from django.db import transaction
from django.db.models import Count, Max
from django.utils import timezone
from django.utils.translation import gettext as _

from league.accounts.models import AccountMail
from league.fair_play.models import SanctionMail
from league.infra.models import Job, JobQuerySet
from league.queues.models import LobbyMail
from league.reporting.models import Notice
from league.webhooks.models import Topic, Webhook, WebhookDelivery
from ratings.errors import Refused

MAIL: tuple[type[Job], ...] = (AccountMail, LobbyMail, Notice, SanctionMail)


class Unsent(NamedTuple):
    webhook: Webhook | None
    """`None` for email."""
    total: int
    error: str
    """Why the latest was not sent."""

    @property
    def jobs(self) -> list[JobQuerySet]:
        return (
            [_deliveries().filter(webhook=self.webhook)] if self.webhook else [each.objects.failed() for each in MAIL]
        )


def unsent() -> list[Unsent]:
    """By where they were going."""
    counted = _deliveries().values("webhook").annotate(total=Count("pk"), latest=Max("pk"))
    totals = {row["latest"]: row["total"] for row in counted}
    latest = WebhookDelivery.objects.filter(pk__in=totals).select_related("webhook").order_by("webhook")
    found = [Unsent(each.webhook, totals[each.pk], each.error) for each in latest]
    mail = [each.objects.failed().values_list("due_at", "error") for each in MAIL]
    if failures := sorted(mail[0].union(*mail[1:], all=True)):
        found.append(Unsent(None, len(failures), failures[-1][1]))
    return found


@transaction.atomic
def send_again(groups: Sequence[Unsent]) -> None:
    """The workers' sweep finds them. Each is put into words as it is sent, so none gives old news."""
    for group in groups:
        if group.webhook and not group.webhook.active:
            raise Refused(_("The webhook “%(name)s” is switched off. Switch it on first.") % {"name": group.webhook})
        for jobs in group.jobs:
            jobs.retry()


@transaction.atomic
def dismiss(groups: Sequence[Unsent]) -> None:
    for group in groups:
        for jobs in group.jobs:
            jobs.update(finished_at=timezone.now())


def hold_owed_messages() -> int:
    """After a restore. The site that was backed up has probably sent them since, and this may only be a copy of it."""
    why = _("The site was restored from a backup, and may have sent this already.")
    kinds: list[type[Job]] = [*MAIL, WebhookDelivery]
    owed = (each.objects.unfinished().filter(state__in=Job.LIVE) for each in kinds)
    return sum(jobs.update(state=Job.State.FAILED, error=why) for jobs in owed)


def _deliveries() -> JobQuerySet:
    return WebhookDelivery.objects.failed().exclude(topic=Topic.TEST)
