"""Now and next, for whichever page shows it."""

from datetime import datetime
from math import ceil

from django import template
from django.template.loader import render_to_string
from django.utils import timezone
from django.utils.formats import date_format
from django.utils.translation import gettext

from league.core.models import Competition
from league.core.queries.competitions import cached_by_revision
from league.timetables.queries import Programme, day_of, has_timetable, timetable_of

register = template.Library()
register.filter(has_timetable)

SECONDS_A_TURN = 15


@register.filter
def clock(moment: datetime) -> str:
    """With its day, unless that is today."""
    local = timezone.localtime(moment)
    return date_format(local, "H:i" if local.date() == timezone.localdate() else gettext("D j M, H:i"))


@register.simple_tag
def now_and_next(competition: Competition, room: int = 0, *, only_today: bool = False) -> str:
    """A screen that has `room` for only some of the courts shows them in turns."""
    if not (competition.is_open and has_timetable(competition)):
        return ""

    def draw() -> list[str]:
        timetable = timetable_of(competition)
        assert timetable
        programme = Programme.coming_up(competition, timetable)
        unplayed = [each for each in programme.items.values() if each.is_placed and not each.is_played]
        is_today = any(each.is_on_court or day_of(each) == timezone.localdate() for each in unplayed)
        if not unplayed or (only_today and not is_today):
            return []
        courts = programme.by_court(unplayed)
        size = ceil(len(courts) / ceil(len(courts) / room)) if room else len(courts)
        context = {"competition": competition, "is_today": is_today}
        return [
            render_to_string("timetables/now_and_next.html", context | {"courts": courts[first : first + size]})
            for first in range(0, len(courts), size)
        ]

    now = timezone.now()
    # Matches that were never played drop out as the hours pass.
    screens = cached_by_revision(competition, draw, "now and next", room, only_today, now.hour)
    return screens[int(now.timestamp()) // SECONDS_A_TURN % len(screens)] if screens else ""
