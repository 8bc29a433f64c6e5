from tests.access.site import ADA, BOB
from tests.access.table import ANY_ORGANISER, MEMBERS, STAFF, Route, post

CUP = "/api/v1/competitions/private-cup"
NEW = {"slug": "brand-new"}

ROUTES = [
    post("/api/v1/competitions", ANY_ORGANISER, NEW),
    Route(CUP, STAFF, "PATCH", {"name": "Renamed"}),
    Route(CUP, STAFF, "DELETE", works=False),
    Route(CUP + "/entrants", MEMBERS),
    post(CUP + "/entrants", STAFF, {"players": ["Latecomer"]}),
    Route(CUP + "/entrants/{player}", STAFF, "DELETE"),
    post(CUP + "/draw", STAFF, works=False),
    Route(CUP + "/draw", STAFF, "DELETE"),
    post(CUP + "/finish", STAFF),
    post(CUP + "/reopen", STAFF, works=False),
    post(CUP + "/next-season", STAFF, NEW),
    post(CUP + "/play-offs", STAFF, NEW | {"count": 2}, works=False),
    post(CUP + "/late-entries", STAFF, {"players": ["Latecomer"]}),
    post(CUP + "/replacements", STAFF, {"player": ADA, "by": "Latecomer"}),
    post(CUP + "/swaps", STAFF, {"players": [ADA, BOB]}),
    post(CUP + "/absences", STAFF, {"player": ADA, "round": 1}, works=False),
    post(CUP + "/withdrawals", STAFF, {"player": ADA}),
    post(CUP + "/deductions", STAFF, {"player": ADA, "points": 1, "reason": "Late"}),
    post(CUP + "/lots", STAFF, {"players": [ADA, BOB]}, works=False),
    Route(CUP + "/rulings", STAFF),
    Route(CUP + "/rulings/{ruling}", STAFF, "DELETE"),
    *(
        Route(f"/admin/league/competition/{{cup}}/{page}/", STAFF)
        for page in ("absence", "late-entry", "replace-entrant", "swap", "trf")
    ),
]
