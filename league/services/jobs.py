"""Claiming, running and failing owed work. Every kind of job goes through here, and may be delivered twice."""

import logging
import traceback
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from datetime import datetime, timedelta
from threading import Event, Thread
from typing import TypeVar

from django.db import Error, connection, transaction
from django.db.models import QuerySet
from django.utils import timezone
from django.utils.translation import gettext as _

from league.models.job import LEASE, MAX_FAILURES, Job
from league.rules.progress import Progress
from league.services.delivery import alert_staff, deliver_on_commit
from ratings.errors import Refused

J = TypeVar("J", bound=Job)
logger = logging.getLogger(__name__)

HEARTBEAT_SECONDS = 1
RETRY_DELAY = timedelta(seconds=5)

_in_hand: dict[int, Job] = {}


class Superseded(Exception):
    """Another worker took the job over, so this one must write nothing."""


def run(model: type[J], job_id: int, work: Callable[[J, Progress], None], watcher: Progress | None = None) -> None:
    """Do a job unless it is done or in other hands. `work` calls `finish` in the transaction that stores its result."""
    job = _claim(model, job_id)
    if job is None:
        return
    _in_hand[id(job)] = job
    try:
        with _heartbeat(job, watcher) as progress:
            work(job, progress)
    except Superseded:
        logger.info("%s %s was taken over by another worker.", model.__name__, job_id)
    except Refused as refusal:
        _record_failure(job, str(refusal), final=True)
    except Exception as error:
        logger.exception("%s %s failed.", model.__name__, job_id)
        _record_failure(job, "".join(traceback.format_exception_only(error)).strip())
    except KeyboardInterrupt:
        hand_back()
        raise
    finally:
        del _in_hand[id(job)]


def hand_back() -> None:
    """This process is stopping. Its jobs go to the next worker at once, and it does not count against them."""
    for job in list(_in_hand.values()):
        _mine(job).update(state=Job.State.WAITING, due_at=timezone.now())


def finish(job: Job) -> None:
    if not _mine(job).update(state=Job.State.DONE, progress=1, error="", finished_at=timezone.now()):
        raise Superseded


def put_off(job: Job, until: datetime, error: str) -> None:
    """For work with a timetable of its own, in place of `finish`. It does not count as a failure."""
    if not _mine(job).update(state=Job.State.WAITING, due_at=until, error=error):
        raise Superseded


def retry(job: Job) -> None:
    failed = type(job).objects.filter(pk=job.pk, state=Job.State.FAILED)
    if not failed.update(state=Job.State.WAITING, failures=0, due_at=timezone.now()):
        raise Refused(_("Only a job that has failed can be retried."))
    deliver_on_commit(job)


def _mine(job: Job) -> QuerySet:
    return type(job).objects.filter(pk=job.pk, attempt=job.attempt, state=Job.State.RUNNING)


def _claim(model: type[J], job_id: int) -> J | None:
    with transaction.atomic():
        job: J | None = model.objects.due().select_for_update().filter(pk=job_id).first()
        if job is None:
            return None
        if job.state == Job.State.RUNNING:
            # Counted, or a job that exhausts the machine's memory would be tried for ever.
            _record_failure(job, _("The worker stopped without finishing."))
            if job.state == Job.State.FAILED:
                return None
        job.state, job.attempt, job.progress = Job.State.RUNNING, job.attempt + 1, 0
        job.started_at = timezone.now()
        job.due_at = job.started_at + LEASE
        job.save()
        return job


def _record_failure(job: Job, error: str, *, final: bool = False) -> None:
    job.failures, job.error = job.failures + 1, error
    job.state = Job.State.FAILED if final or job.failures >= MAX_FAILURES else Job.State.WAITING
    recorded = _mine(job).update(
        state=job.state, failures=job.failures, error=error, due_at=timezone.now() + RETRY_DELAY
    )
    if recorded and job.state == Job.State.FAILED and not final:
        alert_staff(job)


@contextmanager
def _heartbeat(job: Job, watcher: Progress | None) -> Iterator[Progress]:
    """Keep the claim and the progress fresh from a thread, whose own connection is outside the job's snapshot."""
    stopped = Event()

    def report(fraction: float) -> None:
        job.progress = fraction
        if watcher:
            watcher(fraction)

    def beat() -> None:
        while not stopped.wait(HEARTBEAT_SECONDS):
            try:
                _mine(job).update(progress=job.progress, due_at=timezone.now() + LEASE)
            except Error:
                logger.warning("Could not renew the claim on %s %s.", type(job).__name__, job.pk, exc_info=True)
                connection.close()
        connection.close()

    Thread(target=beat, daemon=True).start()
    try:
        yield report
    finally:
        stopped.set()
