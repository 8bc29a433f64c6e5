"""Previewing a change to a long history, or verifying one, as a job."""

from datetime import timedelta

from django.db import transaction
from django.utils import timezone
from django.utils.translation import gettext as _

from league.core.models import Competition, Rehearsal
from league.core.queries.previews import Proposal, forecast
from league.core.queries.verification import first_difference
from league.core.services.locks import between_writes
from league.infra import jobs
from league.infra.batches import Progress
from league.infra.delivery import deliver_on_commit
from league.infra.models import Job
from league.infra.text import hashed
from ratings.errors import Refused

KEPT_FOR = timedelta(minutes=15)
# They share a worker with recalculations, which must not be kept waiting for long.
MOST_AT_ONCE = 3


def rehearse(competition: Competition, question: str, proposal: Proposal | None, *, afresh: bool = False) -> Rehearsal:
    """The job that answers `question`, started if there is none. With `afresh`, one that has ended will not do."""
    rehearsals, key = competition.rehearsals.defer("change"), hashed(question)
    usable = rehearsals.filter(key=key, due_at__gt=timezone.now() - KEPT_FOR)
    usable = usable.filter(state__in=Job.LIVE) if afresh else usable
    rehearsal: Rehearsal | None = usable.first()
    if rehearsal:
        return rehearsal
    change = proposal.sketch() if proposal else None
    with between_writes(competition):
        if not (rehearsal := usable.first()):
            rehearsals.filter(key=key).delete()
            if rehearsals.filter(state__in=Job.LIVE).count() >= MOST_AT_ONCE:
                raise Refused(_("Other previews of this season are still being worked out. Try again in a minute."))
            rehearsal = competition.rehearsals.create(key=key, revision=competition.revision, change=change)
            deliver_on_commit(rehearsal)
    return rehearsal


def run_rehearsal(job_id: int) -> None:
    jobs.run(Rehearsal, job_id, _work_out)


def clear_old_rehearsals() -> None:
    Rehearsal.objects.filter(due_at__lt=timezone.now() - KEPT_FOR).delete()


def _work_out(rehearsal: Rehearsal, progress: Progress) -> None:
    competition = rehearsal.competition
    if rehearsal.change:
        rehearsal.forecast = forecast(Proposal.from_sketch(competition, rehearsal.change), progress)
    else:
        rehearsal.answer = first_difference(competition, progress) or ""
    with transaction.atomic():
        jobs.finish(rehearsal)
        rehearsal.save(update_fields=["forecast", "answer"])
