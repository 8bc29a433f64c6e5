"""Giving fixtures their times, and their results."""

from collections import defaultdict
from collections.abc import Mapping
from datetime import datetime

from django.utils import timezone
from django.utils.translation import gettext as _

from league.models import Competition, Event, Fixture, Match, Participant
from league.queries.calendar import day_of
from league.rules.bulk import batches
from league.services import audit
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
        waiting = competition.fixtures.filter(event__status=Event.Status.SCHEDULED).values_list("event", "starts_at")
        moved = defaultdict(list)
        for pk, starts_at in waiting:
            if times.get(pk, starts_at) != starts_at:
                moved[times[pk]].append(pk)
        for starts_at, ids in moved.items():
            at = starts_at or timezone.now()
            for batch in batches(ids):
                Fixture.objects.filter(event__in=batch).update(starts_at=starts_at)
                Event.objects.filter(pk__in=batch).update(at=at, day=day_of(at))
                Participant.objects.filter(event__in=batch).update(at=at)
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
