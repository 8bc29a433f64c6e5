"""Messages that were not sent, to people or to other programs. They wait until somebody sends or dismisses them."""

from collections.abc import Sequence
from itertools import chain
from typing import NamedTuple

from django.db import transaction
from django.utils import timezone
from django.utils.translation import gettext as _
from django.utils.translation import ngettext

from league.core import hooks
from league.infra.job_alerts import job_models
from league.infra.models import Job, JobQuerySet, Message
from ratings.errors import Refused


class Unsent(NamedTuple):
    """The failed messages that were going to one place."""

    key: str
    destination: str
    jobs: JobQuerySet
    total: int
    summary: str
    error: str
    """Why the latest was not sent."""
    obstacle: str = ""
    """Why they cannot be sent now."""


def unsent() -> list[Unsent]:
    found = list(chain.from_iterable(hooks.unsent_messages()))
    mail = Message.objects.failed().filter(channel="mail")
    if errors := list(mail.order_by("due_at").values_list("error", flat=True)):
        total = len(errors)
        summary = ngettext("%(count)s email was not sent.", "%(count)s emails were not sent.", total) % {"count": total}
        found.append(Unsent("email", _("Email"), mail, total, summary, errors[-1]))
    return found


@transaction.atomic
def send_again(groups: Sequence[Unsent]) -> None:
    """The workers' sweep finds them. Each is worded as it is sent, so none gives old news."""
    for group in groups:
        if group.obstacle:
            raise Refused(group.obstacle)
        group.jobs.retry()


@transaction.atomic
def dismiss(groups: Sequence[Unsent]) -> None:
    for group in groups:
        group.jobs.update(finished_at=timezone.now())


def hold_owed_messages() -> int:
    """After a restore. The site that was backed up has probably sent them since, and this may only be a copy of it."""
    why = _("The site was restored from a backup, and may have sent this already.")
    owed = (each.objects.unfinished().filter(state__in=Job.LIVE) for each in job_models() if each.is_outgoing)
    return sum(jobs.update(state=Job.State.FAILED, error=why) for jobs in owed)
