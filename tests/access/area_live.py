from tests.access.table import ANYONE, Route

ROUTES = [Route("/live/?topic=unsigned&version=1", ANYONE)]
