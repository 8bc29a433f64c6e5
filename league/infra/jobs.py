"""Claiming, running and failing owed work. Every kind of job goes through here, and may be delivered twice."""

import errno
import logging
import socket
import traceback
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from datetime import datetime, timedelta
from smtplib import SMTPRecipientsRefused, SMTPResponseException, SMTPServerDisconnected
from threading import Event, Thread
from typing import TypeVar
from weakref import WeakSet

from django.db import Error, connection, transaction
from django.db.models import QuerySet
from django.utils import timezone
from django.utils.translation import gettext as _

from league.infra.batches import Progress
from league.infra.db.diagnosis import diagnose
from league.infra.job_alerts import alert_staff, deliver_on_commit
from league.infra.models import LEASE, MAX_FAILURES, MAX_INTERRUPTIONS, Job
from ratings.errors import Refused

J = TypeVar("J", bound=Job)
logger = logging.getLogger(__name__)

HEARTBEAT_SECONDS = 1
RETRY_DELAY = timedelta(seconds=5)
LONGEST_PAUSE = timedelta(hours=1)

_in_hand: dict[int, Job] = {}
_heartbeats: WeakSet[Thread] = WeakSet()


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
        if outage := diagnose(error):
            # If this cannot be written either, the lease runs out and has the same effect.
            with suppress(Error):
                _record_interruption(job, outage.cause, timezone.now() + RETRY_DELAY)
            raise
        logger.exception("%s %s failed.", model.__name__, job_id)
        words = "".join(traceback.format_exception_only(error)).strip()
        if _is_server_away(error):
            _record_interruption(job, words, timezone.now() + RETRY_DELAY)
        else:
            _record_failure(job, words)
    except KeyboardInterrupt:
        hand_back()
        raise
    finally:
        del _in_hand[id(job)]


def hand_back() -> None:
    """Release this process's jobs as it stops. Another worker can take them at once, and no failure is counted."""
    for job in list(_in_hand.values()):
        _mine(job).update(state=Job.State.WAITING, due_at=timezone.now())


def wait_for_heartbeats() -> None:
    """Call this before forking: a child that inherits a connection to SQLite corrupts the database.

    The heartbeat of a job that ran inside a transaction outlives it, because it is still waiting to write.
    """
    for thread in list(_heartbeats):
        thread.join()


def finish(job: Job) -> None:
    if not _mine(job).update(state=Job.State.DONE, progress=1, error="", finished_at=timezone.now()):
        raise Superseded


def put_off(job: Job, until: datetime, error: str) -> None:
    """Reschedule a job that has its own timetable. Call it instead of `finish`. No failure is counted."""
    if not _mine(job).update(state=Job.State.WAITING, due_at=until, error=error):
        raise Superseded


def retry(job: Job) -> None:
    if not type(job).objects.filter(pk=job.pk).retry():
        raise Refused(_("Only a job that has failed can be retried."))
    deliver_on_commit(job)


def hurry(job: Job) -> None:
    """Skip the pause before the job's next attempt, because somebody is waiting for it."""
    now = timezone.now()
    type(job).objects.filter(pk=job.pk, state=Job.State.WAITING, due_at__gt=now).update(due_at=now)


def _mine(job: Job) -> QuerySet:
    return type(job).objects.filter(pk=job.pk, attempt=job.attempt, state=Job.State.RUNNING)


def _claim(model: type[J], job_id: int) -> J | None:
    with transaction.atomic():
        job: J | None = model.objects.due().select_for_update().filter(pk=job_id).first()
        if job is None:
            return None
        if job.state == Job.State.RUNNING:
            _record_interruption(job, _("The worker stopped without finishing."), job.due_at)
            if job.has_failed or job.due_at > timezone.now():
                return None
        job.state, job.attempt, job.progress = Job.State.RUNNING, job.attempt + 1, 0
        job.started_at = timezone.now()
        job.due_at = job.started_at + LEASE
        job.save()
        return job


def _record_failure(job: Job, error: str, *, final: bool = False) -> None:
    job.failures, job.error, job.due_at = job.failures + 1, error, timezone.now() + RETRY_DELAY
    if _release(job, give_up=final or job.failures >= MAX_FAILURES) and job.has_failed and not final:
        alert_staff(job)


def _record_interruption(job: Job, error: str, earliest: datetime) -> None:
    pause = min(RETRY_DELAY * (2**job.interruptions - 1), LONGEST_PAUSE)
    job.interruptions, job.error, job.due_at = job.interruptions + 1, error, earliest + pause
    if _release(job, give_up=job.interruptions >= MAX_INTERRUPTIONS) and job.has_failed:
        alert_staff(job)


def _release(job: Job, *, give_up: bool) -> bool:
    """Store how the attempt ended, unless another worker has the job by now."""
    job.state = Job.State.FAILED if give_up else Job.State.WAITING
    ending = {name: getattr(job, name) for name in ("state", "failures", "interruptions", "error", "due_at")}
    return bool(_mine(job).update(**ending))


def _is_server_away(error: Exception) -> bool:
    if isinstance(error, SMTPRecipientsRefused):
        return all(code // 100 == 4 for code, _words in error.recipients.values())
    if isinstance(error, SMTPResponseException):
        # A mail server's way to say "try again later".
        return error.smtp_code // 100 == 4
    is_cut_off = isinstance(error, OSError) and error.errno in (errno.ENETUNREACH, errno.EHOSTUNREACH)
    return is_cut_off or isinstance(error, ConnectionError | TimeoutError | socket.gaierror | SMTPServerDisconnected)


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

    (thread := Thread(target=beat, daemon=True)).start()
    _heartbeats.add(thread)
    try:
        yield report
    finally:
        stopped.set()
