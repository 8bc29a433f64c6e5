"""Keeping child processes alive for exactly as long as their parent."""

import gc
import logging
import os
import signal
import time
from collections.abc import Callable, Mapping
from contextlib import suppress
from multiprocessing import get_context
from multiprocessing.process import BaseProcess
from threading import Thread

from django.db import connections

from league.infra.db.schema import leave_one_file

logger = logging.getLogger(__name__)

GRACE_SECONDS = 10
WATCH_SECONDS = 0.25
RESTART_SECONDS = 1


def supervise(targets: Mapping[str, Callable[[], None]]) -> None:
    """Run each target in a process, and again whenever that ends, until interrupted or terminated."""
    connections.close_all()
    # Or each child's first look for garbage would copy all the memory that it shares with the others.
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
    """A service manager may signal the whole group as well as the parent. The repeat must not cut the stop short."""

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
