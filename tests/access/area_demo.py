from tests.access.table import NOBODY, Route, post

ROUTES = [Route("/demo/", NOBODY), *(post(f"/demo/{name}/", NOBODY) for name in ("organiser", "player", "correct"))]
