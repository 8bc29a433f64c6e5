"""Celery's own command, as an operator would start it."""

import sys

from league.core.services.rules import change_settings
from tests.infra.resilience.checks import settled
from tests.support.processes import ROOT

CELERY = {"program": (sys.executable, "-m", "celery"), "PYTHONPATH": str(ROOT)}


def test_it_runs_a_job(ladder, redis, machine):
    change_settings(ladder, {"k": 64}, None)
    assert ladder.recalculating
    machine.start("-A", "league", "worker", **CELERY).says("runs jobs only")
    assert settled(ladder).attempt == 1
    ladder.refresh_from_db()
    assert ladder.ruleset.engine.k == 64


def test_it_asks_for_redis(machine):
    # The broker in memory keeps this from Celery's default one, should the refusal ever break.
    status, output = machine.run("-A", "league", "--broker", "memory://", "worker", **CELERY, REDIS_URL="")
    assert status == 1
    assert "A worker needs REDIS_URL" in output
