import random
from concurrent.futures import ThreadPoolExecutor
from functools import partial
from threading import Event

import httpx
from django.db import connection

from league.core.models import Competition, Match
from league.core.services.api_tokens import create_token
from league.core.services.recalculation import catch_up
from tests.support.api import duel
from tests.support.factories import day, play, ratings, season

CLIENTS, RESULTS_EACH = 8, 6


def test_eight_clients_backdating_repeating_and_voiding_end_at_the_replayed_standings(live_server, ladder, owner):
    finished, tokens = Event(), [create_token(owner, "Bot", None) for _client in range(CLIENTS)]

    def twice(pool, send):
        return sorted(pool.map(lambda _time: send(), range(2)), key=lambda response: response.status_code)

    def run_client(number):
        rng, kept = random.Random(number), []
        headers = {"Authorization": f"Bearer {tokens[number]}"}
        with (
            httpx.Client(base_url=f"{live_server.url}/api/v1", headers=headers, timeout=90, trust_env=False) as http,
            ThreadPoolExecutor(2) as pool,
        ):
            for index in range(RESULTS_EACH):
                names, at = rng.sample(["Ada", "Bob", "Cy", "Di"], 2), day(rng.randrange(10))
                sending = {
                    "json": duel(*names, played_at=at.isoformat()),
                    "headers": {"Idempotency-Key": f"{number}/{index}"},
                }
                posts = twice(pool, partial(http.post, "/competitions/ladder/matches", **sending))
                assert [each.status_code for each in posts] == [201, 201], posts[-1].text
                [match] = {each.json()["id"] for each in posts}
                if index % 3:
                    kept.append((at, match, names))
                else:
                    voids = twice(pool, partial(http.post, f"/matches/{match}/void"))
                    assert [each.status_code for each in voids] == [200, 409], voids[-1].text
        return kept

    def recalculate():
        while not finished.wait(0.1):
            catch_up(Competition.objects.get(pk=ladder.pk))
        connection.close()

    with ThreadPoolExecutor(CLIENTS + 1) as threads:
        worker = threads.submit(recalculate)
        try:
            kept = [each for results in threads.map(run_client, range(CLIENTS)) for each in results]
        finally:
            finished.set()
        worker.result()

    assert Match.objects.count() == CLIENTS * RESULTS_EACH
    catch_up(ladder)
    replayed = season("replayed")
    for at, _match, names in sorted(kept):
        play(replayed, ">".join(names), (10, 7), at)
    served = httpx.get(f"{live_server.url}/api/v1/competitions/ladder/standings", trust_env=False).json()
    assert {row["name"]: row["rating"] for row in served["items"]} == ratings(replayed)
    assert (sum(row["won"] for row in served["items"]), served["recalculating"]) == (len(kept), False)
