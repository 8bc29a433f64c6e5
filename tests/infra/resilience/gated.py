"""`manage.py`, with gates at which a test can hold a recalculation still. It also notes what each worker does."""

# ruff: noqa: E402
import os
import sys
import time
from pathlib import Path

sys.path.insert(0, str(Path(__file__).parents[3]))
os.environ["DJANGO_SETTINGS_MODULE"] = "league.settings"

import django

from league import cli

GATES = Path(os.environ["GATES"])


def gate_after(module, name):
    function = getattr(module, name)

    def gated(*args, **kwargs):
        outcome = function(*args, **kwargs)
        with (GATES / f"{name}.log").open("a") as log:
            print(os.getpid(), file=log)
        while (GATES / f"{name}.closed").exists():
            time.sleep(0.02)
        return outcome

    setattr(module, name, gated)


django.setup()

from league.core.services import ledger, recalculation
from league.infra import cache, job_alerts, tasks

gate_after(recalculation, "compute")
gate_after(ledger, "publish")
gate_after(tasks, "run_job")
recalculation.MOST_EVENTS_UNDER_LOCK = 5
cache.PAUSE_SECONDS = 0.2
sweep = tasks.Timer(job_alerts.resend_due_jobs, float(os.environ.get("SWEEP", 0.2)), tasks.Worker.QUICK)
tasks.all_timers = lambda: [sweep]
cli.main()
