"""Undoing an import at once or, if it is large, as a job."""

from django.db import transaction

from league.models import Import, Undoing
from league.queries.cascade import MOST_EVENTS_IN_A_REQUEST
from league.rules.progress import Progress
from league.services import audit, jobs
from league.services.delivery import deliver_on_commit
from league.services.importing.undoing import undo_import


@transaction.atomic
def begin_undoing(record: Import, actor: audit.Actor) -> Undoing | None:
    """The job, if it takes one. Asking again meanwhile returns the same."""
    if record.size <= MOST_EVENTS_IN_A_REQUEST:
        undo_import(record, actor)
        return None
    Undoing.objects.filter(record=record, state=Undoing.State.FAILED).delete()
    undoing: Undoing = Undoing.objects.get_or_create(record=record, defaults={"actor": actor})[0]
    deliver_on_commit(undoing)
    return undoing


def run_undoing(job_id: int) -> None:
    jobs.run(Undoing, job_id, _undo)


@transaction.atomic
def _undo(undoing: Undoing, progress: Progress) -> None:
    undo_import(undoing.record, undoing.actor)
    jobs.finish(undoing)
