from league.infra.tasks import Timer, Worker
from league.timetables.services.calls import CALLED, call_when_due, draft_call

MESSAGES = {CALLED: draft_call}
TIMERS = [Timer(call_when_due, 15, Worker.QUICK)]
