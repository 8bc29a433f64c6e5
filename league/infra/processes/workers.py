"""A lane's process: its timers in one thread, and its jobs, from Celery or straight from the database, in others.

Timers are called here rather than sent as messages, so they cannot pile up, and they go on while Redis is away.
"""

import logging
import os
import signal
import socket
import time
from collections.abc import Callable
from concurrent.futures import FIRST_COMPLETED, Future, ThreadPoolExecutor, wait
from contextlib import suppress
from functools import partial
from typing import NoReturn

from django.conf import settings
from django.db import close_old_connections

from league.celery import RUN_JOB, app
from league.infra import jobs
from league.infra.db import diagnosis
from league.infra.delivery import due_jobs
from league.infra.processes.supervisor import interrupt_once_on
from league.tasks import Lane, Timer, run_job

logger = logging.getLogger(__name__)

POLL_SECONDS = 0.4
# Neither a flood of errors from a timer that runs every second, nor a day's wait for one that runs daily.
SECONDS_AFTER_ERROR = 10


def lane_processes() -> dict[str, Callable[[], None]]:
    return {lane.name.lower(): partial(run_lane, lane) for lane in Lane if lane.job_models or lane.timers}


def run_lane(lane: Lane) -> NoReturn:
    try:
        with suppress(KeyboardInterrupt):
            interrupt_once_on(signal.SIGTERM)
            threads = ThreadPoolExecutor()
            loops: list[Future] = [threads.submit(keep_time, lane.timers)] if lane.timers else []
            if lane.job_models:
                loops.append(threads.submit(_consume if settings.REDIS_URL else _poll, lane))
            for loop in wait(loops, return_when=FIRST_COMPLETED).done:
                logger.error("%s stopped.", lane.value, exc_info=loop.exception())
        jobs.hand_back()
    finally:
        # Threads cannot be interrupted, and need not be: the database rolls back whatever they had begun.
        os._exit(0)


def keep_time(timers: list[Timer]) -> NoReturn:
    """Call each at once, and again a fixed time after it returns."""
    due = dict.fromkeys(timers, time.monotonic())
    while True:
        timer = min(due, key=due.__getitem__)
        time.sleep(max(0, due[timer] - time.monotonic()))
        pause = timer.seconds if _attempt(timer.function) else SECONDS_AFTER_ERROR
        due[timer] = time.monotonic() + pause


def _consume(lane: Lane) -> None:
    app.task(name=RUN_JOB, lazy=False)(_run_job)
    app.WorkController(
        hostname=f"{lane.name.lower()}-{os.getpid()}@{socket.gethostname()}",
        queues=[lane.value],
        pool_cls="threads",
        concurrency=lane.threads,
        without_gossip=True,
        without_heartbeat=True,
        without_mingle=True,
    ).start()


def _poll(lane: Lane) -> NoReturn:
    pool = ThreadPoolExecutor(lane.threads)
    taken: dict[tuple[str, int], Future] = {}

    def take_due_jobs() -> None:
        for key in [key for key, future in taken.items() if future.done()]:
            del taken[key]
        for key in due_jobs(lane.job_models):
            if key not in taken:
                taken[key] = pool.submit(_run_job, *key)

    keep_time([Timer(take_due_jobs, POLL_SECONDS, lane)])


def _run_job(label: str, job_id: int) -> None:
    _attempt(lambda: run_job(label, job_id))


def _attempt(work: Callable[[], object]) -> bool:
    """Like a request, it starts with a connection that works, and its failure is logged and ends nothing else."""
    try:
        close_old_connections()
        work()
    except Exception as error:
        if outage := diagnosis.describe(error):
            logger.error("Background work will wait. %s", outage)
        else:
            logger.exception("Background work failed, and will be tried again.")
        return False
    return True
