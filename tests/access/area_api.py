"""The API takes no cookies, so to it a link holder is a stranger."""

from tests.access.site import ADA, BOB
from tests.access.table import (
    ADMINISTRATOR,
    ANY_ORGANISER,
    ANYONE,
    MEMBERS,
    NOBODY,
    OPPONENT,
    PLAYER,
    PLAYERS,
    SIGNED_IN,
    STAFF,
    Route,
    model_pages,
    post,
    put,
)
from tests.support.api import duel

API = "/api/v1"
PRIVATE_ONE = API + "/competitions/{slug}"
RESULT = duel(ADA, BOB)


def furnish(site):
    return {"apitoken": site.users["player"].api_tokens.get().pk}


ROUTES = [
    Route(API + "/", NOBODY),
    Route(API + "/nothing", NOBODY),
    Route(API + "/docs", ANYONE),
    Route(API + "/openapi.json", ANYONE),
    Route(API + "/me", SIGNED_IN),
    Route(API + "/inbox", SIGNED_IN),
    Route(API + "/inbox?as_player_id={opponent}", ANY_ORGANISER, works=False),
    Route(API + "/competitions", ANYONE),
    *(Route(PRIVATE_ONE + part, MEMBERS) for part in ("", "/rules", "/standings", "/matches")),
    Route(PRIVATE_ONE + "/players/{player}", MEMBERS),
    Route(PRIVATE_ONE + "/players/{player}/history", MEMBERS),
    Route(PRIVATE_ONE + "/head-to-head/{player}/{opponent}", MEMBERS),
    Route(PRIVATE_ONE + "/adjustments", STAFF),
    Route(API + "/competitions/other/matches?player_id={player}", MEMBERS),
    Route(API + "/competitions/other/players/{player}", NOBODY),
    post(PRIVATE_ONE + "/matches", MEMBERS, RESULT),
    post(PRIVATE_ONE + "/matches?as_player_id={opponent}", STAFF, RESULT),
    post(PRIVATE_ONE + "/preview", MEMBERS, RESULT),
    post(PRIVATE_ONE + "/fairest-teams", MEMBERS, {"players": [ADA, BOB]}),
    post(PRIVATE_ONE + "/adjustments", STAFF, {"player": ADA, "amount": 1, "reason": "Bonus"}),
    post(API + "/competitions/other/preview", SIGNED_IN, duel("Olga", {"external_id": "steam:7"}), works=False),
    post(API + "/adjustments/{adjustment}/void", STAFF),
    Route(API + "/matches/{disputed}", MEMBERS),
    put(API + "/matches/{match}", STAFF, RESULT),
    put(API + "/matches/{reported}", STAFF | PLAYER, RESULT),
    post(API + "/matches/{scheduled}/report", MEMBERS, RESULT),
    post(API + "/matches/{reported}/confirm", STAFF | OPPONENT),
    post(API + "/matches/{reported}/contest", PLAYERS, {"reason": "No"}),
    post(API + "/matches/{reported}/withdraw", PLAYER),
    post(API + "/matches/{match}/void", STAFF),
    post(API + "/matches/{void_match}/restore", STAFF),
    Route(API + "/players", ANYONE),
    Route(API + "/players?external_id=steam:7", SIGNED_IN),
    Route(API + "/players/{player}", MEMBERS),
    Route(API + "/players/{team}", MEMBERS),
    post(API + "/players", ANY_ORGANISER, {"name": "Newcomer"}),
    post(API + "/players", ANY_ORGANISER, {"name": "Newcomer", "external_ids": ["steam:7"]}, works=False),
    put(API + "/players/{player}/external-ids", STAFF, {"external_ids": []}),
    Route("/accounts/tokens/", SIGNED_IN),
    post("/accounts/tokens/{apitoken}/revoke/", PLAYER),
    *model_pages("apitoken", ADMINISTRATOR, ADMINISTRATOR),
]
