from tests.access.table import MEMBERS, Route

ROUTES = [
    Route("/competitions/private-cup/forecast/", MEMBERS),
    Route("/api/v1/competitions/private-cup/forecast", MEMBERS),
    Route("/api/v1/competitions/private-cup/forecast/fixtures", MEMBERS),
]
