from league.tournaments.queries.calendars import calendar_secret
from league.tournaments.services.draws import propose_draw, publish_draw
from league.tournaments.services.field import set_field
from league.tournaments.services.rulings import deduction, make_rulings
from tests.access.site import ADA, BOB, CY
from tests.access.table import ANY_ORGANISER, ANYONE, MEMBERS, PRIVATE, STAFF, Route, model_pages, post
from tests.support.factories import player


def furnish(site):
    cup = site.private_season("private-cup", system="championship", fixtures="round_robin")
    set_field(cup, [player(name).pk for name in (ADA, BOB, CY)], None)
    publish_draw(cup, propose_draw(cup), None)
    make_rulings(cup, deduction(player(CY), 1, f"{PRIVATE} deduction"), None)
    user = player(ADA).user
    own = {"cup_calendar": f"{cup.pk}/{user.pk}/{calendar_secret(cup, user)}"}
    return {"cup": cup.pk, "cup_token": cup.view_token, "ruling": cup.rulings.get().pk, **own}


PAGES = ("", "cross-table/", "fixtures/", "fixtures.ics", "print/")
ADMIN_PAGES = (
    "deduct",
    "draw",
    "field",
    "lots",
    "play-offs",
    "reseed",
    "results",
    "schedule",
    "take-back-draw",
    "withdraw-entrant",
)

ROUTES = [
    *(Route(f"/competitions/private-cup/{page}", MEMBERS) for page in PAGES),
    Route("/competitions/private-cup/places/", MEMBERS, works=False),
    Route("/competitions/private-cup/other-stage/", MEMBERS, works=False),
    Route("/view/{cup_token}/fixtures.ics", ANYONE, admits=True),
    Route("/calendar/{cup_calendar}/fixtures.ics", ANYONE, admits=True),
    post("/competitions/private-cup/fixtures/new-calendar-address/", MEMBERS, works=False),
    Route("/api/v1/competitions/private-cup/standings", MEMBERS),
    *(Route(f"/admin/league/competition/{{cup}}/{page}/", STAFF, works=False) for page in ADMIN_PAGES),
    *model_pages("ruling", ANY_ORGANISER, STAFF),
    Route("/admin/league/competition/{cup}/take-back-ruling/?ruling={ruling}", STAFF),
]
