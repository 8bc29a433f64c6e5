from league.fair_play.models import FairPlayCheck
from league.fair_play.services import evaluation, records
from league.infra.tasks import HOUR, Runner, Timer, Worker

JOBS = {FairPlayCheck: Runner(evaluation.run_check, Worker.QUICK)}
MESSAGES = {records.SANCTION: records.draft_sanction}
TIMERS = [Timer(evaluation.keep_house, HOUR, Worker.QUICK)]
