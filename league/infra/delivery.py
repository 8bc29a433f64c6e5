"""Telling workers about owed work, and staff about work that failed."""

import logging
from collections.abc import Iterable
from datetime import datetime

from django.apps import apps
from django.conf import settings
from django.contrib.auth.models import User
from django.core.mail import send_mass_mail
from django.db import transaction
from django.db.models import Min, Q
from django.urls import reverse
from django.utils.translation import gettext as _

from league.core.models import Recalculation
from league.infra.models import Job
from league.webhooks.models import WebhookDelivery

logger = logging.getLogger(__name__)

JOBS_PER_SWEEP = 500


def deliver_on_commit(job: Job) -> None:
    """Only a short cut: the sweep finds any job whose message is lost."""
    if settings.REDIS_URL:
        # Celery is slow to import, and a site without Redis never needs it.
        from league import celery

        transaction.on_commit(lambda: celery.send([(job._meta.label, job.pk)]), robust=True)


def due_jobs(models: Iterable[type[Job]]) -> list[tuple[str, int]]:
    return [
        (model._meta.label, pk)
        for model in models
        for pk in model.objects.due().order_by("due_at").values_list("pk", flat=True)[:JOBS_PER_SWEEP]
    ]


def resend_due(models: Iterable[type[Job]], queue: str) -> None:
    """Nothing joins a queue that has messages in it: its workers are busy or away, and repeats would pile up."""
    from league import celery

    if (due := due_jobs(models)) and celery.is_idle(queue):
        celery.send(due)


def alert_staff(job: Job) -> None:
    logger.error("%s failed: %s", job, job.error)
    if settings.EMAIL_URL:
        transaction.on_commit(lambda: _mail_staff(job), robust=True)


def _mail_staff(job: Job) -> None:
    concerned = Q(is_superuser=True)
    if competition := getattr(job, "competition", None):
        concerned |= Q(organised_competitions=competition)
    addresses = User.objects.filter(concerned, is_active=True).exclude(email="").values_list("email", flat=True)
    facts = {"job": " ".join(str(job).split()), "error": job.error, "link": settings.SITE_URL + reverse("admin:index")}
    subject = _("Ladderhouse could not finish “%(job)s”") % facts
    body = _("“%(job)s” kept failing, and has stopped.\n\n%(error)s\n\nYou can try it again from %(link)s") % facts
    send_mass_mail([(subject, body, None, [address]) for address in sorted(set(addresses))])


def oldest_owed_job() -> datetime | None:
    times = (_owed_since(model) for model in apps.get_models() if issubclass(model, Job))
    return min(filter(None, times), default=None)


def _owed_since(kind: type[Job]) -> datetime | None:
    if kind is WebhookDelivery:
        # While one waits for its next try, the receiver is at fault and this site is not.
        return kind.objects.due().order_by("due_at").values_list("due_at", flat=True).first()
    # A failed job is over, except a recalculation: its competition is still stale.
    owed = kind.objects.unfinished()
    owed = owed if kind is Recalculation else owed.exclude(state=Job.State.FAILED)
    since: datetime | None = owed.aggregate(at=Min("created_at"))["at"]
    return since
