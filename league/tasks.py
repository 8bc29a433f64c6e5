"""Everything that runs in the background, with or without Celery. Any of it may run twice, even at once."""

from collections.abc import Callable
from enum import Enum
from typing import Any, NamedTuple

from django.apps import apps
from django.conf import settings

from league.accounts.models import AccountMail
from league.accounts.services import mail as account_mail
from league.core.models import Recalculation, Rehearsal
from league.core.services import preview_jobs, recalculation, schedule
from league.fair_play.models import FairPlayCheck, SanctionMail
from league.fair_play.services import evaluation, records
from league.importing.models import ImportJob, Undoing
from league.importing.services import undo, uploads
from league.infra import delivery, rate_limits
from league.infra import rate_limits as sessions
from league.infra.db.checkpoints import checkpoint
from league.infra.models import Job
from league.queues.models import LobbyMail
from league.queues.services import news, passes, timers
from league.reporting.models import Notice
from league.reporting.services import confirmations, notices
from league.webhooks.models import WebhookDelivery
from league.webhooks.services import deliveries
from league.what_if import services
from league.what_if.models import WhatIf


class Lane(Enum):
    """Each lane is a process of its own, so nothing waits behind work in another."""

    HEAVY = "ladderhouse.heavy"
    QUICK = "ladderhouse.quick"
    MATCHER = "ladderhouse.matcher"

    @property
    def threads(self) -> int:
        """How many jobs it runs at once. Quick ones mostly wait for other servers."""
        return {Lane.HEAVY: 2, Lane.QUICK: 4, Lane.MATCHER: 1}[self]

    @property
    def job_models(self) -> list[type[Job]]:
        return [model for model, runner in JOBS.items() if runner.lane is self]

    @property
    def timers(self) -> list["Timer"]:
        return [timer for timer in SCHEDULE if timer.lane is self]


class Runner(NamedTuple):
    function: Callable[[int], object]
    lane: Lane


class Timer(NamedTuple):
    function: Callable[[], object]
    seconds: float
    lane: Lane


def resend_due_jobs() -> None:
    """Without Redis there is nothing to send: the lanes watch the database."""
    if settings.REDIS_URL:
        for lane in Lane:
            delivery.resend_due(lane.job_models, lane.value)


JOBS: dict[type[Job], Runner] = {
    ImportJob: Runner(uploads.run_import_job, Lane.HEAVY),
    Undoing: Runner(undo.run_undoing, Lane.HEAVY),
    WhatIf: Runner(services.run_what_if, Lane.HEAVY),
    Rehearsal: Runner(preview_jobs.run_rehearsal, Lane.HEAVY),
    Recalculation: Runner(recalculation.run_recalculation, Lane.HEAVY),
    Notice: Runner(notices.send_notice, Lane.QUICK),
    FairPlayCheck: Runner(evaluation.run_check, Lane.QUICK),
    SanctionMail: Runner(records.send_sanction_mail, Lane.QUICK),
    AccountMail: Runner(account_mail.send_account_mail, Lane.QUICK),
    LobbyMail: Runner(news.send_lobby_mail, Lane.QUICK),
    WebhookDelivery: Runner(deliveries.send_delivery, Lane.QUICK),
}

SCHEDULE = [
    Timer(resend_due_jobs, 5, Lane.QUICK),
    Timer(checkpoint, 2, Lane.QUICK),
    Timer(timers.run_queues, 1, Lane.MATCHER),
    Timer(timers.record_queue_days, 60, Lane.HEAVY),
    Timer(timers.void_withdrawn_matches, 10 * 60, Lane.HEAVY),
    Timer(passes.raise_reviews, 5 * 60, Lane.HEAVY),
    Timer(timers.clear_old_lobbies, 24 * 60 * 60, Lane.HEAVY),
    Timer(confirmations.finalise_due_reports, 60, Lane.HEAVY),
    Timer(schedule.finish_ended_seasons, 60, Lane.HEAVY),
    Timer(uploads.tidy_up, 60, Lane.HEAVY),
    Timer(schedule.retake_snapshots, 10 * 60, Lane.HEAVY),
    Timer(preview_jobs.clear_old_rehearsals, 10 * 60, Lane.QUICK),
    Timer(evaluation.keep_house, 60 * 60, Lane.QUICK),
    Timer(rate_limits.clear_expired_usage, 60 * 60, Lane.QUICK),
    Timer(notices.clear_old_notices, 24 * 60 * 60, Lane.QUICK),
    Timer(account_mail.clear_old_mail, 24 * 60 * 60, Lane.QUICK),
    Timer(deliveries.clear_old_deliveries, 24 * 60 * 60, Lane.QUICK),
    Timer(sessions.clear_expired_sessions, 24 * 60 * 60, Lane.QUICK),
]


def run_job(label: str, job_id: int) -> None:
    JOBS[apps.get_model(label)].function(job_id)


def route(name: str, args: tuple[str, int], *rest: Any, **options: Any) -> dict[str, str]:
    return {"queue": JOBS[apps.get_model(args[0])].lane.value}
