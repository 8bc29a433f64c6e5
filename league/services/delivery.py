"""Telling workers about owed work, and staff about work that failed."""

import logging

from league.models import Job

logger = logging.getLogger(__name__)


def deliver_on_commit(job: Job) -> None:
    """TODO(ops): with REDIS_URL, send the job to Celery by task name once committed; never raise or block."""


def alert_staff(job: Job) -> None:
    logger.error("%s failed: %s", job, job.error)
