"""Every address. They come from tests/access, whose own test fails until it has them all, and the admin's registry."""

from collections.abc import Iterator, Sequence

from benchmarks.comparing import Comparison, compare_request, tabulate
from benchmarks.sites import Site
from benchmarks.visiting import TurnedAway, visit

# isort: split

from django.contrib import admin

from league.core.admin.pages import page_url
from tests.access.table import ANY_ORGANISER, ANYONE, SIGNED_IN, STAFF, Route
from tests.access.test_every_route import AREAS

SEASON, API = "/competitions/{slug}", "/api/v1/competitions/{slug}"
ROSTER, HISTORY = "every player", "every match"

# The places where size would show first. The player and the opponent are the keenest two.
HARDEST = [
    *(
        Route(address, ANYONE)
        for address in (
            "/",
            *(
                f"{SEASON}/{query}"
                for query in ("", "?page=9999", "?q=player", "?q=ush", "?provisional=1", "?at={half_way}")
            ),
            *(f"/competitions/arena/{query}" for query in ("", "?page=9999")),
            *(f"{SEASON}/matches/{query}" for query in ("", "?before={middle}", "?player={player}")),
            SEASON + "/head-to-head/{player}/{opponent}/",
            "/matches/{middle}/",
            "/players/{player}/",
            "/players/{casual}/",
            *(f"{API}/standings?limit=50{query}" for query in ("", "&offset={last_page}")),
            *(f"{API}/matches{query}" for query in ("?before={middle}", "?status=reported", "?player_id={player}")),
            *(f"/api/v1/players?limit=50{query}" for query in ("", "&offset={last_page}", "&q=er+7")),
        )
    ),
    Route(SEASON + "/report/?q=er+7", SIGNED_IN),
    *(Route(f"/admin/league/player/{query}", ANY_ORGANISER) for query in ("", "?q=er+7")),
    Route("/admin/league/competition/{competition}/names/?q=er+7", STAFF),
    Route("/admin/league/match/?competition={competition}&before={middle}", STAFF),
    Route("/admin/league/match/?competition={competition}&player=Player+7", STAFF),
    Route("/admin/league/auditentry/?competition={competition}&before=500", STAFF),
]
READS = {"standings.csv": ROSTER, "?at=": ROSTER, "/anonymise/": HISTORY}
# These download the whole history, as the commands of the same name do, or sign the visitor out.
LEFT_OUT = ("/export/", "/logout/")


def routes() -> list[Route]:
    listed = [route for area in AREAS.values() for route in area.ROUTES]
    for model, model_admin in admin.site._registry.items():
        if not any(str(each.name).endswith("_changelist") for each in model_admin.get_urls()):
            continue
        queries = ["", "?q=er+7"] if model_admin.search_fields else [""]
        listed += [Route(page_url(model, "changelist") + query, ANY_ORGANISER, works=False) for query in queries]
    unique: dict[tuple[str, str], Route] = {}
    for route in HARDEST + listed:
        unique.setdefault((route.method, route.address), route)
    return [route for route in unique.values() if not any(part in route.address for part in LEFT_OUT)]


def kind_of(route: Route) -> str:
    return {"api": "API", "admin": "Admin"}.get(route.address.split("/")[1], "Pages")


def roles_for(route: Route) -> list[str]:
    """An administrator's queries skip the checks of who may see what, and a stranger's are different again."""
    if kind_of(route) == "Admin":
        return [role for role in ("administrator", "organiser") if role in route.allowed]
    ordinary = [role for role in ("player", "opponent", "organiser") if role in route.allowed][:1]
    return ["stranger", *ordinary] if route.method == "GET" and route.allowed != SIGNED_IN else ordinary


def comparisons(sites: Sequence[Site], chosen: Sequence[Route]) -> Iterator[Comparison]:
    for route in chosen:
        reads = next((what for part, what in READS.items() if route.method == "GET" and part in route.address), "")
        for role in roles_for(route)[: 1 if reads else None]:
            label = f"`{route.method} {route.address}`".replace("GET ", "") + f", {role}"
            work = visit(role, route.method, route.address, route.body)
            try:
                yield compare_request(label, sites, work, reads)
            except TurnedAway:
                # The table also has addresses that only redirect or refuse.
                if route in HARDEST:
                    raise


def run(sites: Sequence[Site], only: str, *, every_row: bool) -> None:
    hardest = tuple(f"`{route.address}`" for route in HARDEST)
    for kind in ("Pages", "API", "Admin"):
        chosen = [route for route in routes() if kind_of(route) == kind and only in route.address]
        tabulate(kind, comparisons(sites, chosen), lambda each: every_row or each.label.startswith(hardest))
