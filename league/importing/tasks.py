from league.importing.models import ImportJob, Undoing
from league.importing.services import undo, uploads
from league.infra.tasks import MINUTE, Runner, Timer, Worker

JOBS = {ImportJob: Runner(uploads.run_import_job, Worker.HEAVY), Undoing: Runner(undo.run_undoing, Worker.HEAVY)}
TIMERS = [Timer(uploads.tidy_up, MINUTE, Worker.HEAVY)]
