from django.utils import timezone

from league.core.models import Competition, LedgerRow, Recalculation
from league.core.queries.verification import first_difference
from league.infra.db.reads import snapshot
from tests.support.processes import eventually


def published(competition):
    """All that a reader can see."""
    with snapshot():
        competition.refresh_from_db()
        standings = dict(competition.standings.values_list("player", "state"))
        return competition.ruleset, standings, dict(LedgerRow.objects.values_list("pk", "entries"))


def settled(competition):
    """Wait for a worker to pay what is owed, check its numbers against a fresh replay, and return its job."""
    eventually(Competition.objects.filter(pk=competition.pk, owed=None).exists)
    assert first_difference(competition) is None
    return Recalculation.objects.latest("pk")


def end_first_lease():
    """As if the first worker had been silent for too long. Returns once another has the job."""
    eventually(lambda: not Recalculation.objects.filter(attempt=1).update(due_at=timezone.now()))
