"""Celery carries one message: "look at this job". What is owed, and what came of it, is in the database."""

from celery import Celery
from django.conf import settings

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
    return app


app = create_app()
