from league.core.models import LongRequest, PreviewJob, Recalculation
from league.core.services import long_requests, preview_jobs, recalculation, schedule
from league.infra import job_alerts, outbox, rate_limits
from league.infra.db import twins
from league.infra.db.connections import checkpoint
from league.infra.models import Message
from league.infra.tasks import DAY, HOUR, MINUTE, Runner, Timer, Worker

JOBS = {
    LongRequest: Runner(long_requests.run_long_request, Worker.HEAVY),
    PreviewJob: Runner(preview_jobs.run_preview_job, Worker.HEAVY),
    Recalculation: Runner(recalculation.run_recalculation, Worker.HEAVY),
    Message: Runner(outbox.send_message, Worker.QUICK),
}
TIMERS = [
    Timer(job_alerts.resend_due_jobs, 5, Worker.QUICK),
    Timer(checkpoint, 2, Worker.QUICK),
    Timer(twins.drop_leftovers, MINUTE, Worker.HEAVY),
    Timer(recalculation.delete_removed_events, MINUTE, Worker.HEAVY),
    Timer(schedule.finish_ended_seasons, MINUTE, Worker.HEAVY),
    Timer(schedule.retake_snapshots, 10 * MINUTE, Worker.HEAVY),
    Timer(long_requests.clear_old_long_requests, 10 * MINUTE, Worker.QUICK),
    Timer(preview_jobs.clear_old_preview_jobs, 10 * MINUTE, Worker.QUICK),
    Timer(rate_limits.clear_expired_usage, HOUR, Worker.QUICK),
    Timer(rate_limits.clear_expired_sessions, DAY, Worker.QUICK),
    Timer(outbox.clear_old_messages, DAY, Worker.QUICK),
]
