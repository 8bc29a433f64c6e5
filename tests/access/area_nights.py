from league.tournaments.services.field import set_field
from tests.access.site import ADA, BOB, CY
from tests.access.table import STAFF, Route
from tests.support.factories import player


def furnish(site):
    night = site.private_season("private-night", system="championship", fixtures="americano")
    set_field(night, [player(name).pk for name in (ADA, BOB, CY)], None)
    return {"night": night.pk}


ROUTES = [Route("/admin/league/competition/{night}/night/", STAFF)]
