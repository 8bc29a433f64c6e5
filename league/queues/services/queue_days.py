"""The days on which players sat in a queue. They are events, because decay depends on them."""

from collections.abc import Sequence
from datetime import datetime

from django.utils import timezone
from django.utils.translation import gettext as _

from league.core.models import Competition, Event, Participant
from league.core.queries.calendar import day_of, end_of, start_of
from league.core.services import history
from league.core.services.locks import locked
from league.infra.batches import batches
from league.infra.db import writes
from ratings.events import Side

MOST_RATED_AT_ONCE = 32
"""A party's worth. More than this, as at midnight in a long queue, are left to a recalculation."""


def record_queue_day(competition: Competition, players: Sequence[int], at: datetime | None = None) -> None:
    """It takes no lock if they all have this day already. Should two callers race, the engine counts a day once."""
    if not (competition.ruleset.engine.decay and (missing := _without_day(competition, players, at or timezone.now()))):
        return
    with locked(competition) as competition:
        if not competition.is_open:
            return
        at = at or timezone.now()
        shared = {"competition": competition, "kind": Event.Kind.QUEUE_DAY, "at": at, "day": day_of(at), "reason": ""}
        events = [Event(**shared, sides=(Side((pk,), place=1),)) for pk in missing]
        if len(events) <= MOST_RATED_AT_ONCE:
            for event in events:
                history.store(competition, event, _("A day in the queue"))
        else:
            for event, pk in zip(events, writes.reserve_ids(Event, len(events)), strict=True):
                event.pk = pk
            history.store_events(competition, events, _("A day in the queue"))


def _without_day(competition: Competition, players: Sequence[int], moment: datetime) -> list[int]:
    day = timezone.localdate(moment, timezone.get_default_timezone())
    that_day = Participant.objects.filter(
        competition=competition, at__range=(start_of(day), end_of(day)), event__kind=Event.Kind.QUEUE_DAY
    ).values_list("player", flat=True)
    recorded = {pk for batch in batches(players) for pk in that_day.filter(player__in=batch)}
    return [pk for pk in players if pk not in recorded]
