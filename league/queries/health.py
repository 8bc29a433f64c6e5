from datetime import datetime

from django.apps import apps
from django.db.models import Min

from league.models import Job, Recalculation, WebhookDelivery


def oldest_owed_job() -> datetime | None:
    times = (_owed_since(model) for model in apps.get_models() if issubclass(model, Job))
    return min(filter(None, times), default=None)


def _owed_since(kind: type[Job]) -> datetime | None:
    if kind is WebhookDelivery:
        # While one waits for its next try, the receiver is at fault and this site is not.
        return kind.objects.due().order_by("due_at").values_list("due_at", flat=True).first()
    # A failed job is over, except a recalculation: its competition is still stale.
    owed = kind.objects.unfinished()
    owed = owed if kind is Recalculation else owed.exclude(state=Job.State.FAILED)
    since: datetime | None = owed.aggregate(at=Min("created_at"))["at"]
    return since
