"""The web server and the workers, each in a child process that lives exactly as long as its parent.

A worker runs its timers in one thread, and its jobs, from Celery or straight from the database, in others. Timers are
called here rather than sent as messages, so they cannot pile up, and they go on while Redis is away.
"""

import gc
import logging
import os
import signal
import socket
import time
from collections.abc import Callable, Mapping
from concurrent.futures import FIRST_COMPLETED, Future, ThreadPoolExecutor, wait
from contextlib import suppress
from functools import partial
from multiprocessing import get_context
from multiprocessing.process import BaseProcess
from threading import Thread
from typing import Any, NoReturn

from django.conf import settings
from django.db import connections
from gunicorn.app.base import BaseApplication

from league.celery import app
from league.infra import jobs
from league.infra.db.schema import leave_one_file
from league.infra.job_alerts import due_jobs
from league.infra.tasks import Timer, Worker, all_timers, attempt, run_job
from league.infra.web_worker import WebWorker, allow_connections
from ratings.errors import Refused

logger = logging.getLogger(__name__)

GRACE_SECONDS = 10
WATCH_SECONDS = 0.25
RESTART_SECONDS = 1
# Longer than a proxy keeps an idle connection (Caddy: two minutes). If ours closed first, a form could get a 502.
KEEP_ALIVE_SECONDS = 130
POLL_SECONDS = 0.4
# The pause after a timer fails. A frequent timer then cannot flood the log, and a daily one need not wait a day.
SECONDS_AFTER_ERROR = 10


def supervise(targets: Mapping[str, Callable[[], None]]) -> None:
    """Run each target in a process, and again whenever that ends, until interrupted or terminated."""
    jobs.wait_for_heartbeats()
    connections.close_all()
    # Otherwise each child's first garbage collection would copy all the memory that it shares with the others.
    gc.freeze()
    interrupt_once_on(signal.SIGINT, signal.SIGTERM)
    children: dict[str, BaseProcess] = {}
    with suppress(KeyboardInterrupt):
        while True:
            for name, target in targets.items():
                if child := children.get(name):
                    if child.is_alive():
                        continue
                    logger.error("The %s process ended with status %s. Starting another.", name, child.exitcode)
                child = get_context("fork").Process(target=_live, args=(target, os.getpid()), name=name)
                child.start()
                children[name] = child
            time.sleep(RESTART_SECONDS)
    _stop(list(children.values()))
    leave_one_file()


def interrupt_once_on(*signals: signal.Signals) -> None:
    """Stop on the first signal and ignore repeats. A service manager may signal both the parent and its group."""

    def interrupt(*details: object) -> None:
        for each in signals:
            signal.signal(each, signal.SIG_IGN)
        raise KeyboardInterrupt

    for each in signals:
        signal.signal(each, interrupt)


def _stop(children: list[BaseProcess]) -> None:
    for child in children:
        child.terminate()
    deadline = time.monotonic() + GRACE_SECONDS
    for child in children:
        child.join(max(0, deadline - time.monotonic()))
        child.kill()


def _live(target: Callable[[], None], parent: int) -> None:
    # Ctrl-C reaches the whole group. The parent passes it on as a request to terminate.
    signal.signal(signal.SIGINT, signal.SIG_IGN)
    signal.signal(signal.SIGTERM, signal.SIG_DFL)
    Thread(target=_die_with, args=(parent,), daemon=True).start()
    target()


def _die_with(parent: int) -> None:
    while os.getppid() == parent:
        time.sleep(WATCH_SECONDS)
    os.kill(os.getpid(), signal.SIGTERM)
    time.sleep(GRACE_SECONDS)
    os._exit(1)


def listen(host: str, port: int) -> socket.socket:
    try:
        return socket.create_server((host, port), family=socket.AF_INET6 if ":" in host else socket.AF_INET)
    except (OSError, TypeError) as error:
        raise Refused(f"Cannot listen on {host}, port {port}. Try another --port or --host.\n{error}") from None


class WebServer(BaseApplication):
    def __init__(self, listener: socket.socket, processes: int) -> None:
        self.listener = listener
        self.options = {
            "bind": f"fd://{listener.fileno()}",
            "workers": processes,
            "worker_class": WebWorker,
            "worker_connections": allow_connections(),
            "keepalive": KEEP_ALIVE_SECONDS,
            # With it, a download that has stalled would keep its thread for ever.
            "sendfile": False,
            "preload_app": True,
            "graceful_timeout": GRACE_SECONDS - 1,
            "loglevel": "warning",
            "control_socket_disable": True,
        }
        if timers := [timer for timer in all_timers() if timer.runs_in_web_server]:
            self.options["post_worker_init"] = lambda _web: Thread(target=keep_time, args=[timers], daemon=True).start()
        super().__init__()

    def load_config(self) -> None:
        for name, value in self.options.items():
            self.cfg.set(name, value)

    def load(self) -> Any:
        from league.wsgi import application

        return application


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
    """Call each timer at once, and then again a fixed time after each call returns."""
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
