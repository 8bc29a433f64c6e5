"""Now and next by court, and a day's order of play: on a page, on a wall's screen and on paper."""

from django.http import Http404, HttpRequest, HttpResponse
from django.shortcuts import render
from django.template.loader import render_to_string
from django.urls import path

from league.core.models import Competition
from league.core.queries.competitions import cached_by_revision
from league.core.queries.feeds import topic_of
from league.core.views.access import competition_page
from league.timetables.models import Timetable
from league.timetables.queries import Programme, by_day, day_to_show, timetable_of
from league.timetables.tags import SECONDS_A_TURN


@competition_page
def now_and_next(request: HttpRequest, competition: Competition, template: str) -> HttpResponse:
    if not (timetable := timetable_of(competition)):
        raise Http404
    context = {"competition": competition, "seconds": SECONDS_A_TURN, "topic": topic_of(competition)}
    return render(request, template, context | {"order": lambda: _order_of_play(request, competition, timetable)})


def _order_of_play(request: HttpRequest, competition: Competition, timetable: Timetable) -> str:
    wanted = request.GET.get("day", "")[:10]

    def draw() -> str:
        programme = Programme(competition, timetable)
        days = by_day(programme.items.values())
        day = day_to_show(days, wanted)
        courts = [each for each in programme.by_court(days[day] if day else ()) if each.lines]
        context = {"competition": competition, "days": days, "day": day, "courts": courts}
        return render_to_string("timetables/order_of_play.html", context)

    return cached_by_revision(competition, draw, "order of play", wanted)


urlpatterns = [
    path("competitions/<slug:slug>/courts/", now_and_next, {"template": "timetables/courts.html"}, name="courts"),
    path("competitions/<slug:slug>/courts/tv/", now_and_next, {"template": "timetables/tv.html"}, name="courts-tv"),
    path(
        "competitions/<slug:slug>/courts/print/",
        now_and_next,
        {"template": "timetables/print.html"},
        name="courts-print",
    ),
]
