from league.infra.tasks import Runner, Worker
from league.what_if.models import WhatIf
from league.what_if.services import run_what_if

JOBS = {WhatIf: Runner(run_what_if, Worker.HEAVY)}
