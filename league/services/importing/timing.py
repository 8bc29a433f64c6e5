"""When a sheet's new rows count as played, so that a grown sheet rates as it would if imported afresh."""

from collections import defaultdict
from collections.abc import Sequence
from datetime import datetime

from django.utils import timezone

from league.models import Competition, Event
from league.queries.calendar import end_of
from league.queries.imports import Recognition
from league.rules.bulk import batches
from league.rules.file_order import REACH, Stored, arrange
from league.rules.sheets import Result


def time_rows(
    competition: Competition, results: Sequence[Result], recognition: Recognition
) -> tuple[list[datetime], dict[int, datetime]]:
    """A time for each new row, and new times by id for imported matches that must make way for one."""
    undated = min(timezone.now(), end_of(competition.ends_on) - REACH) if competition.ends_on else timezone.now()
    if not recognition.known:
        return [results[index].played_at or undated for index in recognition.new], {}

    times = {index: results[index].played_at or undated for index in recognition.new}
    shared = {results[index].played_at for index in recognition.new}
    groups: defaultdict[datetime | None, list[int]] = defaultdict(list)
    for index, result in enumerate(results):
        if result.played_at in shared:
            groups[result.played_at].append(index)
    ids = {
        index: recognition.known[index] for group in groups.values() for index in group if index in recognition.known
    }
    events = Event.objects.filter(competition=competition).exclude(status=Event.Status.REMOVED).values_list("pk", "at")
    stored = {pk: Stored(at, pk) for batch in batches(list(ids.values())) for pk, at in events.filter(pk__in=batch)}

    moved = {}
    for moment, group in groups.items():
        rows = {index: stored.get(ids.get(index, 0)) for index in group}
        rows = {
            index: row
            for index, row in rows.items()
            if index in times or (row and (moment is None or abs(row.at - moment) < REACH))
        }
        for (index, row), at in zip(rows.items(), arrange(list(rows.values()), moment or undated), strict=True):
            if row is None:
                times[index] = at
            elif at != row.at:
                moved[row.id] = at
    return list(times.values()), moved
