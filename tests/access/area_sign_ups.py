from league.sign_ups.queries import sign_up_of
from league.sign_ups.services.joining import add_by_organiser
from league.sign_ups.services.organising import replace_link
from tests.access.table import (
    ANY_ORGANISER,
    ANYONE,
    MEMBERS,
    NOBODY,
    PLAYER,
    STAFF,
    Route,
    model_pages,
    post,
    put,
    row_pages,
)

API = "/api/v1/competitions/{slug}/sign-up"


def furnish(site):
    organiser = site.users["organiser"]
    replace_link(site.competition, organiser)
    entry = add_by_organiser(site.competition, [site.users["player"].player.name], organiser)
    return {"join_token": sign_up_of(site.competition).token, "entry": entry}


ROUTES = [
    Route("/join/{join_token}/", ANYONE, admits=True),
    Route("/join/{view_token}/", NOBODY),
    Route("/competitions/{slug}/sign-up/", PLAYER),
    *model_pages("signup", ANY_ORGANISER, ANY_ORGANISER, row="{competition}"),
    *row_pages("competition", STAFF, "sign-up", "sign-up-options", "sign-up-add", "sign-up-remove", "sign-up-pairs"),
    Route(API, STAFF),
    put(API, STAFF, {"limit": 8}),
    Route(f"{API}/entries", MEMBERS),
    post(f"{API}/join", STAFF, {"name": "Newcomer"}),
    post(f"{API}/withdraw", MEMBERS, {}, works=False),
    post(f"{API}/check-in", MEMBERS, {}, works=False),
    *(post(f"{API}/entries/{{entry}}/{action}", STAFF) for action in ("approve", "let-in", "split")),
    Route(f"{API}/entries/{{entry}}", STAFF, "DELETE"),
    post(f"{API}/pairs", STAFF, {}),
]
