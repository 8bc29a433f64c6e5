from league.fair_play.models import FairPlayCheck, SanctionMail
from league.fair_play.services import evaluation, records
from league.infra.tasks import HOUR, Runner, Timer, Worker

JOBS = {
    FairPlayCheck: Runner(evaluation.run_check, Worker.QUICK),
    SanctionMail: Runner(records.send_sanction_mail, Worker.QUICK),
}
TIMERS = [Timer(evaluation.keep_house, HOUR, Worker.QUICK)]
