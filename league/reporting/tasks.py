from league.infra.tasks import DAY, MINUTE, Runner, Timer, Worker
from league.reporting.models import Notice
from league.reporting.services import confirmations, notices

JOBS = {Notice: Runner(notices.send_notice, Worker.QUICK)}
TIMERS = [
    Timer(confirmations.finalise_due_reports, MINUTE, Worker.HEAVY),
    Timer(notices.clear_old_notices, DAY, Worker.QUICK),
]
