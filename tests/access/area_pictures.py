from league.core.queries.club import current_club
from league.pictures.services import change_club, set_picture
from tests.access.site import ADA
from tests.access.table import ADMINISTRATOR, ANYONE, PLAYER, PLAYERS, STAFF, VIEWERS, Route
from tests.pictures.images import upload
from tests.support.factories import player


def furnish(site):
    administrator = site.users["administrator"]
    set_picture(ada := player(ADA), upload(), administrator)
    change_club("Ladderhouse", "#14532d", upload(), administrator)
    return {"picture": ada.picture, "logo": current_club().logo_token}


ROUTES = [
    Route("/club/14532d.css", ANYONE),
    Route("/club/{logo}.png", ANYONE),
    Route("/pictures/{player}/{picture}.webp", VIEWERS),
    Route("/accounts/pictures/{player}/", PLAYER),
    Route("/accounts/pictures/{team}/", PLAYERS),
    Route("/admin/league/club/", ADMINISTRATOR),
    Route("/admin/league/player/{player}/picture/", STAFF),
    Route("/admin/league/team/{team}/picture/", STAFF),
]
