from datetime import timedelta

from django.utils import timezone

from league.challenges.services import challenges, lists
from tests.access.site import ADA, BOB, CY
from tests.access.table import ANY_ORGANISER, MEMBERS, OPPONENT, PLAYER, PLAYERS, STAFF, Route, model_pages, post, put
from tests.support.factories import player


def furnish(site):
    ladder = site.private_season("private-list", system="challenge")
    lists.set_starting_order(ladder, [BOB, ADA, CY], None)
    made = challenges.make_challenge(ladder, player(ADA), player(BOB), challenges.Agent(None))
    return {"list": ladder.pk, "challenge": made.pk, "list_change": ladder.list_changes.latest("pk").pk}


PAGE, API = "/competitions/private-list/", "/api/v1/competitions/private-list/"
ADMIN_PAGES = (
    "add-to-list/",
    "challenge-list/",
    "list-entrant/?player={player}",
    "starting-order/",
    "take-back-list-change/?change={list_change}",
)
ANSWERS = {"accept": OPPONENT, "decline": OPPONENT, "withdraw": PLAYER}

ROUTES = [
    Route(PAGE, MEMBERS),
    *(post(f"{PAGE}list/{page}/", PLAYERS, works=False) for page in ("challenge", "holiday", "leave")),
    *(post(f"/challenges/{{challenge}}/{action}/", allowed) for action, allowed in ANSWERS.items()),
    *(Route(f"/admin/league/competition/{{list}}/{page}", STAFF) for page in ADMIN_PAGES),
    Route("/admin/league/competition/{list}/make-challenge/?player={player}", STAFF, works=False),
    Route("/admin/league/challenge/{challenge}/decide/", STAFF),
    *model_pages("challenge", ANY_ORGANISER, STAFF),
    Route(f"{API}challenges", MEMBERS),
    Route(f"{API}challenges/opponents", MEMBERS, works=False),
    post(f"{API}challenges", STAFF | PLAYER, {"player": ADA, "opponent": BOB}),
    Route("/api/v1/challenges/{challenge}", MEMBERS),
    *(post(f"/api/v1/challenges/{{challenge}}/{action}", STAFF | allowed) for action, allowed in ANSWERS.items()),
    post("/api/v1/challenges/{challenge}/cancel", STAFF),
    put("/api/v1/challenges/{challenge}/deadline", STAFF, {"due_at": str(timezone.now() + timedelta(days=9))}),
    put(f"{API}list/holiday", STAFF | PLAYER, {"player": ADA, "last_day": None}),
    post(f"{API}list/leave", STAFF | PLAYER, {"player": ADA}),
    put(f"{API}list/place", STAFF, {"player": ADA, "place": 1}),
    put(f"{API}list/starting-order", STAFF, {"players": [ADA, BOB]}),
    Route(f"{API}list/changes", STAFF),
    Route(f"{API}list/changes/{{list_change}}", STAFF, "DELETE"),
]
