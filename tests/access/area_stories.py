from datetime import timedelta

from django.utils import timezone

from league.stories.services.chronicles import bring_up_to_date
from league.stories.services.digests import stop_secret
from tests.access.table import ANYONE, MEMBERS, SIGNED_IN, STAFF, VIEWERS, Route

TODAY = timezone.localdate()
MONDAY = TODAY - timedelta(days=TODAY.weekday() + 7)


def furnish(site):
    bring_up_to_date(site.competition)
    return {"stop_digest": stop_secret(site.users["player"])}


ROUTES = [
    *(
        Route("/competitions/{slug}/" + page, VIEWERS)
        for page in ("stories/", f"weeks/{MONDAY}/", "recap/", "recap/{player}/")
    ),
    *(
        Route("/api/v1/competitions/{slug}/" + call, MEMBERS)
        for call in ("awards", "awards?player_id={player}", f"weeks/{MONDAY}", "recap")
    ),
    Route("/digest/", SIGNED_IN),
    Route("/digest/{user}/{stop_digest}/", ANYONE),
    Route("/admin/league/competition/{competition}/digest/", STAFF),
]
