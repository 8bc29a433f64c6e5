from league.services.tournaments.draws import propose_draw, publish_draw
from league.services.tournaments.field import set_field
from league.services.tournaments.rulings import deduction, make_rulings
from tests.access.site import ADA, BOB, CY
from tests.access.table import ANY_ORGANISER, ANYONE, MEMBERS, PRIVATE, STAFF, Route, model_pages, row_pages
from tests.factories import player


def furnish(site):
    cup = site.private_season("private-cup", system="championship", fixtures="round_robin")
    set_field(cup, [player(name).pk for name in (ADA, BOB, CY)], None)
    publish_draw(cup, propose_draw(cup), None)
    make_rulings(cup, deduction(player(CY), 1, f"{PRIVATE} deduction"), None)
    return {"cup": cup.pk, "cup_token": cup.view_token, "ruling": cup.rulings.get().pk}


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
    Route("/api/v1/competitions/private-cup/standings", MEMBERS),
    *(Route(f"/admin/league/competition/{{cup}}/{page}/", STAFF, works=False) for page in ADMIN_PAGES),
    *model_pages("ruling", ANY_ORGANISER, STAFF),
    *row_pages("ruling", STAFF, "take-back"),
]
