"""Previewing a change to a long history, or verifying one, as a job."""

import time
from datetime import timedelta

from django.db import transaction
from django.utils import timezone
from django.utils.translation import gettext as _

from league.core.models import Competition, PreviewJob
from league.core.queries.previews import Change, work_out_preview
from league.core.queries.verification import first_difference
from league.core.services.locks import between_writes
from league.core.services.recalculation import POLL_SECONDS
from league.infra import jobs
from league.infra.batches import Progress
from league.infra.job_alerts import deliver_on_commit
from league.infra.models import Job
from league.infra.text import hashed
from ratings.errors import Refused

KEPT_FOR = timedelta(minutes=15)
# They share a worker with recalculations, which must not be kept waiting for long.
MOST_AT_ONCE = 3


def start_preview_job(
    competition: Competition, question: str, change: Change | None, *, afresh: bool = False
) -> PreviewJob:
    """The job that answers `question`, started if there is none. With `afresh`, one that has ended will not do."""
    preview_jobs, key = competition.preview_jobs.defer("change"), hashed(question)
    usable = preview_jobs.filter(key=key, due_at__gt=timezone.now() - KEPT_FOR)
    usable = usable.filter(state__in=Job.LIVE) if afresh else usable
    job: PreviewJob | None = usable.first()
    if job:
        return job
    stored = change.stored() if change else None
    with between_writes(competition):
        if not (job := usable.first()):
            preview_jobs.filter(key=key).delete()
            if preview_jobs.filter(state__in=Job.LIVE).count() >= MOST_AT_ONCE:
                raise Refused(_("Other previews of this season are still being worked out. Try again in a minute."))
            job = competition.preview_jobs.create(key=key, revision=competition.revision, change=stored)
            deliver_on_commit(job)
    return job


def run_preview_job(job_id: int) -> None:
    jobs.run(PreviewJob, job_id, _work_out)


def see_through(job: PreviewJob, progress: Progress) -> None:
    """Return once it has ended, in this worker or in the one that already has it."""
    while job.is_live:
        jobs.run(PreviewJob, job.pk, _work_out, progress)
        job.refresh_from_db(fields=["state", "progress", "error", "finished_at", "preview", "answer"])
        if job.is_live:
            progress(job.progress)
            time.sleep(POLL_SECONDS)


def clear_old_preview_jobs() -> None:
    PreviewJob.objects.filter(due_at__lt=timezone.now() - KEPT_FOR).delete()


def _work_out(job: PreviewJob, progress: Progress) -> None:
    competition = job.competition
    if job.change:
        job.preview = work_out_preview(Change.from_stored(competition, job.change), progress)
    else:
        job.answer = first_difference(competition, progress) or ""
    with transaction.atomic():
        jobs.finish(job)
        job.save(update_fields=["preview", "answer"])
