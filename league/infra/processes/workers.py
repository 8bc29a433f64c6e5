"""A worker's process: its timers in one thread, and its jobs, from Celery or straight from the database, in others.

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

from league.celery import app
from league.infra import jobs
from league.infra.delivery import due_jobs
from league.infra.processes.supervisor import interrupt_once_on
from league.infra.tasks import Timer, Worker, attempt, run_job

logger = logging.getLogger(__name__)

POLL_SECONDS = 0.4
# Neither a flood of errors from a timer that runs every second, nor a day's wait for one that runs daily.
SECONDS_AFTER_ERROR = 10


def worker_processes() -> dict[str, Callable[[], None]]:
    return {each.name.lower(): partial(run_worker, each) for each in Worker if each.job_models or each.timers}


def run_worker(worker: Worker) -> NoReturn:
    try:
        with suppress(KeyboardInterrupt):
            interrupt_once_on(signal.SIGTERM)
            threads = ThreadPoolExecutor()
            loops: list[Future] = [threads.submit(keep_time, worker.timers)] if worker.timers else []
            if worker.job_models:
                loops.append(threads.submit(_consume if settings.REDIS_URL else _poll, worker))
            for loop in wait(loops, return_when=FIRST_COMPLETED).done:
                logger.error("%s stopped.", worker.value, exc_info=loop.exception())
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
        pause = timer.seconds if attempt(timer.function) else SECONDS_AFTER_ERROR
        due[timer] = time.monotonic() + pause


def _consume(worker: Worker) -> None:
    app.WorkController(
        hostname=f"{worker.name.lower()}-{os.getpid()}@{socket.gethostname()}",
        queues=[worker.value],
        pool_cls="threads",
        concurrency=worker.threads,
        without_gossip=True,
        without_heartbeat=True,
        without_mingle=True,
    ).start()


def _poll(worker: Worker) -> NoReturn:
    pool = ThreadPoolExecutor(worker.threads)
    taken: dict[tuple[str, int], Future] = {}

    def take_due_jobs() -> None:
        for key in [key for key, future in taken.items() if future.done()]:
            del taken[key]
        for key in due_jobs(worker.job_models):
            if key not in taken:
                taken[key] = pool.submit(run_job, *key)

    keep_time([Timer(take_due_jobs, POLL_SECONDS, worker)])
