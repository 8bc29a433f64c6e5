from league.infra.tasks import MINUTE, Timer, Worker
from league.reporting.models import Notice
from league.reporting.services import confirmations, notices

MESSAGES = dict.fromkeys(Notice, notices.draft_notice)
TIMERS = [Timer(confirmations.finalise_due_reports, MINUTE, Worker.HEAVY)]
