"""Telling workers about background work, and staff about work that failed."""

import logging
from collections.abc import Iterable
from datetime import datetime

from django.apps import apps
from django.conf import settings
from django.contrib.auth.models import User
from django.core.mail import send_mass_mail
from django.db import transaction
from django.urls import reverse
from django.utils.translation import gettext as _

from league.infra.models import Job
from league.infra.senders import sender, site_name
from league.infra.tasks import Worker

logger = logging.getLogger(__name__)

JOBS_PER_SWEEP = 500


def deliver_on_commit(job: Job) -> None:
    """Tell a worker about the job after the commit.

    This only saves time: the sweep finds jobs whose message is lost.
    """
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


def resend_due_jobs() -> None:
    """Skips a queue that has messages in it: its workers are busy or away, and repeats would pile up."""
    if not settings.REDIS_URL:
        # The workers watch the database.
        return
    from league import celery

    for worker in Worker:
        if (due := due_jobs(worker.job_models)) and celery.is_idle(worker.value):
            celery.send(due)


def alert_staff(job: Job) -> None:
    logger.error("%s failed: %s", job, job.error)
    if settings.EMAIL_URL:
        transaction.on_commit(lambda: _mail_staff(job), robust=True)


def _mail_staff(job: Job) -> None:
    concerned = User.objects.filter(job.people_to_alert(), is_active=True)
    addresses = concerned.exclude(email="").values_list("email", flat=True)
    facts = {"job": " ".join(str(job).split()), "error": job.error, "link": settings.SITE_URL + reverse("admin:index")}
    subject = _("%(site)s could not finish “%(job)s”") % (facts | {"site": site_name()[0]})
    body = _("“%(job)s” kept failing, and has stopped.\n\n%(error)s\n\nYou can try it again from %(link)s") % facts
    send_mass_mail([(subject, body, sender(), [address]) for address in sorted(set(addresses))])


def oldest_owed_job() -> datetime | None:
    return min(filter(None, (model.owed_since() for model in job_models())), default=None)


def job_models() -> list[type[Job]]:
    return [model for model in apps.get_models() if issubclass(model, Job)]
