"""Tomorrow's round of the pool night, on three tables."""

from datetime import timedelta
from random import Random

from django.utils import timezone

from league.core.queries.calendar import start_of
from league.core.queries.competitions import competition_named
from league.timetables.rules.match_day import Hours
from league.timetables.services.planning import make_timetable, new_timetable


def build(random: Random) -> None:
    night = competition_named("pool-swiss")
    start = start_of(timezone.localdate() + timedelta(days=1)) + timedelta(hours=19)
    make_timetable(night, new_timetable(night, ["1", "2", "3"], [Hours(start)], 40, 5), start, None)
