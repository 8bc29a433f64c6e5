"""A timetable in a JSON export. The matches' times and courts are there already, with the fixtures."""

from collections.abc import Mapping, Sequence

import msgspec
from django.utils.translation import gettext as _

from league.core.models import Competition
from league.core.services.validation import Moment
from league.timetables.queries import timetable_of
from league.timetables.rules.match_day import Hours
from league.timetables.services.planning import new_timetable
from ratings.errors import Refused

NAME = "timetable"


class Archived(msgspec.Struct, forbid_unknown_fields=True):
    courts: list[str]
    hours: list[tuple[Moment, Moment | None, tuple[str, ...]]]
    match_minutes: int
    rest_minutes: int
    pinned: list[tuple[Moment, str]]
    """The start and court of each pinned match."""


def export_timetable(competition: Competition, players: Mapping[int, int]) -> dict[str, object]:
    if not (timetable := timetable_of(competition)):
        return {}
    pinned = [
        (each.starts_at, each.court)
        for rows in (competition.fixtures, competition.bookings)
        for each in rows.filter(pinned=True)
        if each.starts_at
    ]
    minutes = timetable.match_minutes, timetable.rest_minutes
    return {NAME: msgspec.to_builtins(Archived(timetable.courts, timetable.hours, *minutes, sorted(pinned)))}


def restore_timetable(
    competition: Competition, extras: Mapping[str, object], players: Sequence[int], events: Sequence[int]
) -> None:
    if NAME not in extras or not competition.is_tournament:
        return
    try:
        old = msgspec.convert(extras[NAME], Archived)
    except msgspec.ValidationError as error:
        raise Refused(_("The export's timetable cannot be read: %(why)s") % {"why": error}) from None
    hours = [Hours(*each) for each in old.hours]
    new_timetable(competition, old.courts, hours, old.match_minutes, old.rest_minutes).save()
    pins = set(old.pinned)
    for rows in (competition.fixtures, competition.bookings):
        places = rows.exclude(court="").values_list("pk", "starts_at", "court")
        rows.filter(pk__in=[pk for pk, start, court in places if (start, court) in pins]).update(pinned=True)
