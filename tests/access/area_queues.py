"""The player and the opponent are in a ready check."""

from datetime import timedelta

from django.utils import timezone

from league.queues.models import GameServer, QueuePenalty
from league.queues.services.servers import report_health
from tests.access.site import ADA, BOB
from tests.access.table import (
    ANY_ORGANISER,
    ANYONE,
    MEMBERS,
    PLAYERS,
    PRIVATE,
    STAFF,
    VIEWERS,
    Route,
    model_pages,
    post,
    row_pages,
)
from tests.queues.cast import drawn, join, queue_for
from tests.support.factories import day, player

QUEUE, LOBBY = "/api/v1/queues/den", "/api/v1/lobbies/{lobby}"


def furnish(site):
    server = GameServer(name="one")
    queue = queue_for(site.competition, 1, [server], {"accept_seconds": 3600}, f"{PRIVATE} queue", slug="den")
    report_health(server, 0)
    join(queue, ADA, BOB)
    # The player's sanction makes them wait.
    queue.tickets.update(joined_at=timezone.now() - timedelta(minutes=5))
    penalty = QueuePenalty.objects.create(player=player(ADA), queue=queue, offence="left", until=day(0))
    return {"queue": queue.pk, "lobby": drawn().pk, "queuepenalty": penalty.pk}


ROUTES = [
    Route("/queues/", ANYONE),
    Route("/queues/den/", VIEWERS),
    Route("/queues/den/live/", VIEWERS),
    Route("/competitions/{slug}/queues/", VIEWERS),
    post("/queues/den/join/", MEMBERS),
    post("/queues/den/ticket/leave/", PLAYERS, works=False),
    post("/lobbies/{lobby}/accept/", PLAYERS),
    post("/lobbies/{lobby}/decline/", PLAYERS),
    post("/lobbies/{lobby}/leave/", PLAYERS),
    *(route for model in ("queue", "lobby", "queuepenalty") for route in model_pages(model, ANY_ORGANISER, STAFF)),
    *row_pages("queue", STAFF, "health", "settings", "roles"),
    *row_pages("lobby", STAFF, "call-off", "substitute"),
    Route("/api/v1/queues", ANYONE),
    Route(QUEUE, MEMBERS),
    Route(QUEUE + "/ticket", PLAYERS),
    Route(QUEUE + "/ticket?as_player_id={opponent}", STAFF),
    *(Route(QUEUE + "/ticket", PLAYERS, method, works=False) for method in ("POST", "PATCH", "DELETE")),
    post(QUEUE + "/ticket/search", PLAYERS),
    Route(QUEUE + "/games", PLAYERS),
    Route(QUEUE + "/lobbies", STAFF),
    post(QUEUE + "/servers/one/health", STAFF),
    post(QUEUE + "/servers/one/connections", STAFF, {"handshake": 20}),
    Route(LOBBY, MEMBERS),
    post(LOBBY + "/accept", PLAYERS),
    post(LOBBY + "/accept?as_player_id={opponent}", STAFF),
    post(LOBBY + "/decline", PLAYERS),
    post(LOBBY + "/leave", PLAYERS),
    *(post(f"{LOBBY}/{action}", PLAYERS, works=False) for action in ("disconnect", "move", "rematch")),
    post(LOBBY + "/pick", PLAYERS, {"player": BOB}, works=False),
    *(post(f"{LOBBY}/{action}", PLAYERS, {"map": "Dust"}, works=False) for action in ("vote", "ban")),
    post(LOBBY + "/substitute", STAFF, {"player": ADA, "substitute": BOB}, works=False),
    post(LOBBY + "/finish", MEMBERS, works=False),
    post(LOBBY + "/conditions", STAFF, works=False),
    post(LOBBY + "/call-off", STAFF),
]
