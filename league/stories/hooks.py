"""Noticing changes to the past, and handing the digest on to the next season. A new result needs neither."""

from collections.abc import Sequence

from django.db.models import Subquery, Value

from league.core import hooks
from league.core.models import Competition, Event, Recalculation
from league.core.models.jobs import BEGINNING
from league.core.services.locks import current_writes
from league.stories.services.chronicles import note_change
from league.stories.services.digests import carry_digest_over


@hooks.before_events_change.register
def note_edit(competition: Competition, ids: Sequence[int]) -> None:
    note_change(competition, Subquery(Event.objects.filter(pk__in=ids).order_by("at").values("at")[:1]))


@hooks.before_write_ends.register
def note_recalculation(competition: Competition) -> None:
    if (owed := current_writes()[competition.pk].before.owed_id) and owed != competition.owed_id:
        note_change(competition, Subquery(Recalculation.objects.filter(pk=owed).values("since")))


@hooks.replay_requested.register
def note_replay(competition: Competition) -> None:
    note_change(competition, Value(BEGINNING))


hooks.before_next_season_opens.register(carry_digest_over)
