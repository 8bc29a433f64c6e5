from datetime import timedelta

from django.utils import timezone

from league.arrangements.queries.calendars import opt_out_secret, own_calendar_secret
from league.arrangements.services.times import propose_times
from league.core.models import Match
from league.tournaments.services.draws import propose_draw, publish_draw
from league.tournaments.services.field import set_field
from tests.access.site import ADA, BOB
from tests.access.table import ANYONE, PLAYER, PLAYERS, SIGNED_IN, STAFF, Route, post
from tests.support.factories import player

SOON = (timezone.now() + timedelta(days=3)).replace(hour=12, minute=30, second=0, microsecond=0)


def furnish(site):
    box = site.private_season("private-pair", system="championship", fixtures="round_robin")
    set_field(box, [player(ADA).pk, player(BOB).pk], None)
    publish_draw(box, propose_draw(box), None)
    match, user = Match.objects.get(competition=box), player(ADA).user
    propose_times(match, player(BOB), [SOON])
    return {
        "pair": box.pk,
        "pair_match": match.pk,
        "my_calendar": own_calendar_secret(user),
        "opt_out": opt_out_secret(user),
    }


ROUTES = [
    *(Route(f"/my-matches/{page}", SIGNED_IN) for page in ("", "places/", "settings/")),
    post("/my-matches/new-calendar-address/", SIGNED_IN, works=False),
    Route("/calendar/{user}/{my_calendar}/matches.ics", ANYONE, admits=True),
    Route("/reminders/{user}/{opt_out}/", ANYONE),
    Route("/matches/{pair_match}/arrange/", PLAYERS),
    Route("/admin/league/competition/{pair}/overdue/", STAFF),
    Route("/api/v1/me/matches", PLAYERS | {"outsider"}),
    Route("/api/v1/matches/{pair_match}/arrangement", PLAYERS),
    post("/api/v1/matches/{pair_match}/propose", PLAYERS, {"times": [SOON.isoformat()]}),
    post("/api/v1/matches/{pair_match}/pick", PLAYER, {"time": SOON.isoformat()}),
    post("/api/v1/matches/{pair_match}/drop-proposal", PLAYERS),
    post("/api/v1/matches/{pair_match}/call-off", PLAYERS),
    Route("/api/v1/competitions/private-pair/overdue", STAFF),
    post("/api/v1/competitions/private-pair/nudge", STAFF),
]
