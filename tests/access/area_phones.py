from tests.access.table import ANYONE, SIGNED_IN, Route

ROUTES = [
    Route("/manifest.webmanifest", ANYONE),
    Route("/icons/maskable.png", ANYONE),
    Route("/service-worker.js", ANYONE),
    Route("/offline/", ANYONE),
    Route("/offline/session/", ANYONE),
    Route("/offline/forms/", SIGNED_IN),
    Route("/accounts/notifications/", SIGNED_IN),
]
