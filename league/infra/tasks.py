"""What runs in the background, with or without Celery. Any of it may run twice, even at once.

The core and each feature list theirs in a `tasks` module, as `JOBS`, `TIMERS` and `MESSAGES` (see `outbox`).
"""

import logging
from collections.abc import Callable
from enum import Enum
from typing import TYPE_CHECKING, NamedTuple

from django.apps import apps
from django.conf import settings
from django.db import close_old_connections

from league import features
from league.infra.db import diagnosis

if TYPE_CHECKING:
    # The `celery` command imports this module before Django is set up.
    from league.infra.models import Job

logger = logging.getLogger(__name__)

MINUTE, HOUR, DAY = 60, 60 * 60, 24 * 60 * 60


class Worker(Enum):
    """Each is a process of its own, so nothing waits behind another's work. Its value names its Celery queue."""

    HEAVY = "ladderhouse.heavy"
    QUICK = "ladderhouse.quick"
    MATCHER = "ladderhouse.matcher"

    @property
    def threads(self) -> int:
        """How many jobs it runs at once. Quick ones mostly wait for other servers."""
        return {Worker.HEAVY: 2, Worker.QUICK: 4, Worker.MATCHER: 1}[self]

    @property
    def job_models(self) -> list[type["Job"]]:
        return [model for model, runner in all_jobs().items() if runner.worker is self]

    @property
    def timers(self) -> list["Timer"]:
        return [timer for timer in all_timers() if timer.worker is self and not timer.runs_in_web_server]


class Runner(NamedTuple):
    function: Callable[[int], object]
    worker: Worker


class Timer(NamedTuple):
    function: Callable[[], object]
    seconds: float
    worker: Worker
    needs_site: bool = False
    """It must stop whenever the web server does, so that it can tell for how long nobody could use the site."""

    @property
    def runs_in_web_server(self) -> bool:
        """Under Redis the workers carry on while the site is down, so each web process runs it in a thread instead."""
        return self.needs_site and bool(settings.REDIS_URL)


def all_jobs() -> dict[type["Job"], Runner]:
    return {model: runner for each in features.load("tasks") for model, runner in getattr(each, "JOBS", {}).items()}


def all_timers() -> list[Timer]:
    return [timer for each in features.load("tasks") for timer in getattr(each, "TIMERS", ())]


def runner_of(label: str) -> Runner:
    return all_jobs()[apps.get_model(label)]


def run_job(label: str, job_id: int) -> None:
    attempt(lambda: runner_of(label).function(job_id))


def attempt(work: Callable[[], object]) -> bool:
    """Run one piece of work like a request: with a working connection, and logging a failure instead of raising it."""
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
