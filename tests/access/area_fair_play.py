from league.core.services.competitions import change_options
from league.fair_play.models import FairPlayCheck
from league.fair_play.rules.sanctions import Tier
from league.fair_play.services.cases import open_case
from league.fair_play.services.sanctions import impose_sanction
from league.fair_play.services.signals import Observation, record_signals
from tests.access.site import ADA
from tests.access.table import (
    ANY_ORGANISER,
    CONFIDENTIAL,
    MEMBERS,
    OPPONENT,
    PLAYER,
    SIGNED_IN,
    STAFF,
    Route,
    model_pages,
    post,
    row_pages,
)
from tests.support.factories import player


def furnish(site):
    competition, staff = site.competition, site.users["organiser"]
    change_options(competition, {"fair_play": "enforce"}, staff)
    record_signals(competition, {player(ADA): Observation(vpn=True)}, staff)
    case = open_case(competition, player(ADA), staff)
    sanction = impose_sanction(case, Tier.SOFT, staff, f"{CONFIDENTIAL} suspicion")
    FairPlayCheck.objects.update(state=FairPlayCheck.State.FAILED)
    ROUTES[0].body["matches"] = [site.values["match"]]
    return {"fairplaycase": case.pk, "sanction": sanction.pk, "fairplaycheck": FairPlayCheck.objects.latest("pk").pk}


ROUTES = [
    post("/api/v1/competitions/{slug}/player-reports", OPPONENT, {"player": ADA, "reason": "Too good"}),
    post("/api/v1/competitions/{slug}/signals", STAFF, {"signals": [{"player": ADA, "vpn": True}]}),
    Route("/api/v1/sanctions", SIGNED_IN),
    Route("/api/v1/sanctions?as_player_id={player}", ANY_ORGANISER, works=False),
    post("/api/v1/sanctions/{sanction}/appeal", PLAYER, {"reason": "Not me"}),
    Route("/api/v1/competitions/{slug}/cases", STAFF),
    Route("/api/v1/cases/{fairplaycase}", STAFF),
    post("/api/v1/cases/{fairplaycase}/close", STAFF, {"status": "dismissed"}),
    post("/api/v1/cases/{fairplaycase}/undo", STAFF, {}),
    post("/api/v1/sanctions/{sanction}/decision", STAFF, {"decision": "overturned"}),
    Route("/fair-play/", SIGNED_IN),
    Route("/fair-play/{sanction}/appeal/", PLAYER),
    post("/fair-play/{sanction}/appeal/", PLAYER, {"reason": "Not me"}),
    Route("/competitions/{slug}/players/{player}/report/", MEMBERS),
    *model_pages("fairplaycase", ANY_ORGANISER, STAFF),
    *row_pages("fairplaycase", STAFF, "sanction", "deduct", "reset", "void", "close", "undo"),
    *row_pages("fairplaycase", STAFF, "undo-reset", works=False),
    Route("/admin/league/fairplaycase/{fairplaycase}/decide/?sanction={sanction}", STAFF),
    *model_pages("fairplaycheck", ANY_ORGANISER, STAFF),
    *row_pages("fairplaycheck", STAFF, "progress", "retry"),
    *row_pages("competition", STAFF, "open-case", "fair-play", "fair-play-log", "fair-play-trust", "fair-play-mode"),
    *row_pages("competition", STAFF, "fair-play-thresholds", "fair-play-shadow", "fair-play-stop-shadow"),
]
