from functools import partial

import pytest
from django.core.cache import caches
from django.db import connection
from django.test.utils import CaptureQueriesContext

from league.core.services.api_tokens import create_token
from league.core.services.seasons import start_competition
from tests.reporting.cast import organiser
from tests.support.factories import play, season

pytestmark = pytest.mark.django_db


def count(request):
    with CaptureQueriesContext(connection) as queries:
        response = request()
    return sum("SAVEPOINT" not in each["sql"] for each in queries), response


def test_a_result_through_the_api_takes_fifteen_queries_and_is_answered_as_it_is_stored(client):
    ladder = season()
    play(ladder, "Ada>Bob")
    headers = {"Authorization": f"Bearer {create_token(organiser(ladder), 'Bot', None)}"}
    body = {"sides": [{"players": ["Bob"], "score": 11}, {"players": ["Ada"], "score": 7}]}
    address = "/api/v1/competitions/ladder/matches"
    queries, response = count(lambda: client.post(address, body, "application/json", headers=headers))
    assert queries <= 15
    assert response.json() == client.get(f"/api/v1/matches/{response.json()['id']}", headers=headers).json()


def test_the_home_page_takes_no_more_queries_for_more_competitions(client):
    counts = []
    for numbers in (1,), (2, 3, 4):
        for number in numbers:
            play(season(f"ladder-{number}"), f"Ada{number}>Bob")
            play(
                start_competition(f"league-{number}", {"mode": "championship", "visibility": "public"}, None),
                f"Cy{number}>Di",
            )
        caches["pages"].clear()
        queries, page = count(partial(client.get, "/"))
        assert all(f"{name}{number}" in page.text for name in ("Ada", "Cy") for number in numbers)
        counts.append(queries)
    assert counts[1] <= counts[0] <= 20
