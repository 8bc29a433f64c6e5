from datetime import timedelta

from django.utils import timezone

from league.timetables.rules.match_day import Hours
from league.timetables.services.changes import shift_day
from league.timetables.services.planning import make_timetable, new_timetable
from league.tournaments.services.draws import propose_draw, publish_draw
from league.tournaments.services.field import set_field
from tests.access.site import ADA, BOB, CY
from tests.access.table import ANY_ORGANISER, MEMBERS, PRIVATE, STAFF, Route, model_pages, post
from tests.support.factories import player


def furnish(site):
    day = site.private_season("private-day", system="bracket")
    set_field(day, [player(name).pk for name in (ADA, BOB, CY)], None)
    publish_draw(day, propose_draw(day), None)
    start = timezone.now() + timedelta(days=2)
    make_timetable(day, new_timetable(day, [f"{PRIVATE} court"], [Hours(start)], 30, 10), start, None)
    shift_day(day, 10, None)
    return {"timetable": day.pk}


API, ADMIN = "/api/v1/competitions/private-day/timetable", "/admin/league/competition/{timetable}"
ADMIN_PAGES = (
    "make-timetable/",
    "move-match/?match=W2-1",
    "remove-timetable/",
    "shift-day/",
    "timetable/",
    "undo-shift/",
)

ROUTES = [
    *(Route(f"/competitions/private-day/courts/{page}", MEMBERS) for page in ("", "tv/", "print/")),
    *(Route(f"{ADMIN}/{page}", STAFF) for page in ADMIN_PAGES),
    *model_pages("timetable", ANY_ORGANISER, STAFF),
    Route(API, MEMBERS),
    post(API, STAFF, {"start": "2040-01-01T09:00:00Z", "courts": ["1"], "match_minutes": 30, "rest_minutes": 0}),
    Route(API, STAFF, "DELETE"),
    post(f"{API}/move", STAFF, {"tie": "W2-1", "pinned": True}),
    post(f"{API}/shift", STAFF, {"minutes": 5}),
    Route(f"{API}/shift", STAFF, "DELETE"),
]
