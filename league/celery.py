"""Celery carries one message: "look at this job". What is owed, and what came of it, is in the database."""

import os
import ssl
import sys
from collections.abc import Iterable
from typing import Any

import django
from celery import Celery, signals
from django.conf import settings

from league.infra import environment, tasks
from league.infra.cache import try_redis
from league.infra.db import diagnosis
from league.infra.db.upgrades import prepare_database

os.environ.setdefault("DJANGO_SETTINGS_MODULE", "league.settings")

RUN_JOB = "league.run_job"


def create_app() -> Celery:
    # No Django fix-up, which would put the current folder on the import path. Each task checks its connection.
    app = Celery("ladderhouse", broker=settings.REDIS_URL, fixups=[])
    app.conf.update(
        task_routes=[_route],
        task_queues={each.value: {"exchange": each.value} for each in tasks.Worker},
        task_ignore_result=True,
        # A request must not wait for Redis. The sweep sends again whatever was lost.
        task_publish_retry=False,
        broker_transport_options={**settings.REDIS_TIMEOUTS, "max_retries": 0},
        broker_connection_max_retries=None,
        broker_connection_retry_on_startup=True,
        worker_pool="threads",
        worker_hijack_root_logger=False,
        worker_prefetch_multiplier=1,
        worker_enable_remote_control=False,
        worker_cancel_long_running_tasks_on_connection_loss=False,
    )
    if settings.REDIS_URL.startswith("rediss:"):
        # Celery would otherwise accept any certificate.
        app.conf.broker_use_ssl = {"ssl_cert_reqs": ssl.CERT_REQUIRED, "ssl_check_hostname": True}
    # It must stay shared: a worker's threads look it up in Celery's default app, not in this one.
    app.task(name=RUN_JOB, lazy=False)(tasks.run_job)
    return app


def _route(name: str, args: tuple[str, int], *rest: Any, **options: Any) -> dict[str, str]:
    return {"queue": tasks.runner_of(args[0]).worker.value}


app = create_app()


@signals.celeryd_init.connect
def prepare_plain_worker(**details: Any) -> None:
    """Does for `celery -A league worker` what `league.cli` does for our own commands."""
    if not settings.REDIS_URL:
        sys.exit("A worker needs REDIS_URL. Without it, `serve` does the background work itself.")
    environment.avoid_system_proxies()
    django.setup()
    try:
        prepare_database()
    except Exception as error:
        # Celery would log it and carry on.
        sys.exit(diagnosis.describe(error) or str(error))
    print("This worker runs jobs only. Keep `ladderhouse worker` running too, for timers and matchmaking.", flush=True)


def send(jobs: Iterable[tuple[str, int]]) -> None:
    """Each is a model's label and an id. If Redis is away, the sweep will send them later."""

    def publish() -> None:
        for job in jobs:
            app.send_task(RUN_JOB, job)

    try_redis(publish, otherwise=lambda: None)


def is_idle(queue: str) -> bool:
    """Whether Redis answers, and has no message waiting in this queue."""

    def ask() -> bool:
        with app.connection_for_write() as broker:
            return not broker.default_channel.queue_declare(queue).message_count  # type: ignore[attr-defined]

    return try_redis(ask, otherwise=lambda: False)
