from league.core.models import Match
from tests.access.table import ANYONE, NOBODY, STAFF, VIEWERS, Route
from tests.support.factories import player


def furnish(site):
    return {"public_match": Match.objects.filter(competition__slug="other").first().pk, "olga": player("Olga").pk}


ROUTES = [
    Route("/competitions/other/picture.png", ANYONE),
    Route("/competitions/other/matches/{public_match}/picture.png", ANYONE),
    Route("/competitions/other/players/{olga}/picture.png", ANYONE),
    Route("/competitions/other/matches/{match}/picture.png", NOBODY),
    Route("/competitions/other/players/{player}/picture.png", NOBODY),
    Route("/competitions/{slug}/picture.png", NOBODY),
    Route("/competitions/{slug}/matches/{match}/picture.png", NOBODY),
    Route("/competitions/{slug}/players/{player}/picture.png", NOBODY),
    Route("/competitions/other/embed/", ANYONE),
    Route("/competitions/{slug}/embed/", NOBODY),
    Route("/competitions/{slug}/embed/?key=guessed", NOBODY),
    Route("/competitions/{slug}/embed/?key={view_token}&show=results", ANYONE, admits=True),
    Route("/admin/league/competition/{competition}/embed/", STAFF),
    Route("/tv/", ANYONE),
    Route("/tv/rotation/?show={slug}", VIEWERS),
    Route("/tv/rotation/?show={slug}&show=other", ANYONE),
    Route("/tv/rotation/?link={view_token}", ANYONE, admits=True),
]
