"""Giving fixtures their times, and their results."""

from collections.abc import Mapping
from datetime import datetime

from django.utils import timezone
from django.utils.translation import gettext as _

from league.db import writing
from league.models import Competition, Event, Fixture, Match
from league.queries.calendar import day_of
from league.services import audit, participants
from league.services.checking import check_in_season
from league.services.locking import locked, require_open
from league.services.matches import Result, edit_match
from ratings.errors import Refused


class RefusedResults(Refused):
    def __init__(self, reasons: Mapping[int, str]) -> None:
        super().__init__(_("Nothing has been saved. Please correct what is marked below."))
        self.reasons = reasons


def schedule_fixtures(competition: Competition, times: Mapping[int, datetime | None], actor: audit.Actor) -> None:
    """By match. `None` is a time yet to be arranged. Those that have a result by now are left alone."""
    with locked(competition) as competition:
        require_open(competition)
        for moment in filter(None, set(times.values())):
            check_in_season(competition, moment)
        waiting = competition.fixtures.filter(event__status=Event.Status.SCHEDULED).select_related("event")
        moved: dict[datetime | None, list[Event]] = {}
        for fixture in waiting:
            if (moment := times.get(fixture.event_id, fixture.starts_at)) != fixture.starts_at:
                fixture.event.at = moment or timezone.now()
                moved.setdefault(moment, []).append(fixture.event)
        for moment, events in moved.items():
            for batch in writing.batches(events):
                ids, at = [event.pk for event in batch], moment or batch[0].at
                for event in batch:
                    event.at = at
                Fixture.objects.filter(event__in=ids).update(starts_at=moment)
                Event.objects.filter(pk__in=ids).update(at=at, day=day_of(at))
                participants.index(competition, batch, replacing=True)
        if moved:
            audit.log(actor, "fixtures.scheduled", competition, after={"fixtures": sum(map(len, moved.values()))})


def enter_results(competition: Competition, results: Mapping[int, Result], actor: audit.Actor) -> None:
    """Many fixtures' results, by match: all of them or none."""
    with locked(competition) as competition:
        require_open(competition)
        waiting = Match.objects.filter(competition=competition, status=Event.Status.SCHEDULED).in_bulk(list(results))
        reasons = {}
        for pk, result in results.items():
            try:
                if pk not in waiting:
                    raise Refused(_("This match is no longer waiting for a result."))
                waiting[pk].competition = competition
                edit_match(waiting[pk], result, actor)
            except Refused as refusal:
                reasons[pk] = str(refusal)
        if reasons:
            raise RefusedResults(reasons)
