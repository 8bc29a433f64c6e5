from tests.access.table import ANYONE, Route, post

ROUTES = [Route("/language/", ANYONE), post("/language/", ANYONE, {"language": ""})]
