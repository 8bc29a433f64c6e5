from tests.access.table import SIGNED_IN, Route, post

ROUTES = [Route("/chat/link/", SIGNED_IN), post("/chat/link/", SIGNED_IN, {"unlink": "0"}, works=False)]
