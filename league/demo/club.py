"""An invented club for `serve --demo`, built through the same services as a real one."""

from random import Random

from django.db import transaction

from league.core.models import Competition
from league.demo import fair_play, ladders, queues, reporting, tournaments


@transaction.atomic
def ensure_demo() -> None:
    if not Competition.objects.exists():
        fair_play.build(Random(1))
        ladders.build(Random(1))
        reporting.build(Random(1))
        tournaments.build(Random(1))
        queues.build(Random(1))
