from datetime import datetime

from django.apps import apps
from django.db.models import Min

from league.models import Job, Recalculation


def oldest_owed_job() -> datetime | None:
    """When it was asked for. A failed job is over, except a recalculation: its competition is still stale."""
    kinds = [model for model in apps.get_models() if issubclass(model, Job)]
    owed = [kind.objects.unfinished().exclude(state=Job.State.FAILED) for kind in kinds if kind is not Recalculation]
    times = [jobs.aggregate(at=Min("created_at"))["at"] for jobs in [*owed, Recalculation.objects.unfinished()]]
    return min(filter(None, times), default=None)
