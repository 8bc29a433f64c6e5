from league.tournaments.services.field import set_field
from tests.access.site import ADA, BOB, CY
from tests.access.table import STAFF, Route, post
from tests.support.factories import player
from tests.tournaments.building import draw

BOXES = "/api/v1/competitions/private-boxes/boxes"


def furnish(site):
    boxes = site.private_season("private-boxes", system="championship", fixtures="boxes")
    set_field(boxes, [player(name).pk for name in (ADA, BOB, CY)], None)
    return {"boxes": draw(boxes).pk}


ROUTES = [
    Route(BOXES + "/next", STAFF),
    Route(BOXES + "/moves", STAFF),
    post(BOXES + "/moves", STAFF, {"moves": [{"player": ADA, "box": None}]}),
    Route("/admin/league/competition/{boxes}/next-period/", STAFF),
    Route("/admin/league/competition/{boxes}/newcomers/", STAFF),
    Route("/admin/league/competition/{boxes}/move-boxes/", STAFF),
    Route("/admin/league/competition/{boxes}/update-boxes/", STAFF, works=False),
]
