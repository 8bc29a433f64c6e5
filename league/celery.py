"""Celery carries one message: "look at this job". What is owed, and what came of it, is in the database."""

import ssl
from collections.abc import Iterable

from celery import Celery
from django.conf import settings

from league.infra.cache import try_redis

RUN_JOB = "league.run_job"


def create_app() -> Celery:
    # No Django fix-up, which would put the current folder on the import path. The lanes look after connections.
    app = Celery("ladderhouse", broker=settings.REDIS_URL, fixups=[])
    app.conf.update(
        task_routes=["league.tasks.route"],
        task_ignore_result=True,
        # A request must not wait for Redis. The sweep sends again whatever was lost.
        task_publish_retry=False,
        broker_transport_options={**settings.REDIS_TIMEOUTS, "max_retries": 0},
        broker_connection_max_retries=None,
        broker_connection_retry_on_startup=True,
        worker_prefetch_multiplier=1,
        worker_enable_remote_control=False,
        worker_cancel_long_running_tasks_on_connection_loss=False,
    )
    if settings.REDIS_URL.startswith("rediss:"):
        # Celery would otherwise accept any certificate.
        app.conf.broker_use_ssl = {"ssl_cert_reqs": ssl.CERT_REQUIRED, "ssl_check_hostname": True}
    return app


app = create_app()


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
