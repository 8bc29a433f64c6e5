from typing import Any

from django.conf import settings

from league.core.commands import LeagueCommand
from league.core.services.recalculation import resume_recalculations
from league.infra import checks
from league.infra.processes import supervise, worker_processes
from ratings.errors import Refused


class Command(LeagueCommand):
    help = "Runs Celery workers and the schedule, for a site with REDIS_URL. Any number can run at once."
    requires_system_checks = "__all__"

    def handle(self, *args: Any, **options: Any) -> None:
        if not settings.REDIS_URL:
            raise Refused("A worker needs REDIS_URL. Without it, `serve` does the background work itself.")
        checks.leave_note("worker")
        resume_recalculations()
        self.tell("The worker is running.")
        supervise(worker_processes())
