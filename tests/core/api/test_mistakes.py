import json

import pytest
from django.utils import timezone
from hypothesis import given, settings
from hypothesis import strategies as st

from league.core.api import envelope
from league.core.models import Match
from tests.support.api import Api, duel

MATCHES = "/api/v1/competitions/ladder/matches"


@pytest.mark.parametrize("header", ["Bearer wrong", "Bearer", "Basic YTpi", "", "Bearer é"])
def test_a_bad_token_is_never_taken_for_none(ladder, client, header):
    response = client.get(MATCHES, headers={"Authorization": header})
    assert (response.status_code, response["WWW-Authenticate"]) == (401, "Bearer")


def test_a_token_stops_with_its_account(staff):
    assert staff.get("/me")["organises"] == ["ladder"]
    staff.get("/competitions/ladder/standings")
    staff.user.is_active = False
    staff.user.save()
    staff.get("/competitions/ladder/standings", 401)


def test_a_session_counts_for_nothing(ladder, owner):
    visitor = Api()
    visitor.client.force_login(owner)
    visitor.report(duel(), 401)
    visitor.get("/me", 401)


@pytest.mark.parametrize(
    ("body", "status", "cause"),
    [
        ("", 422, "required"),
        ("{", 400, "JSON"),
        (b'"\xff"', 400, "JSON"),
        ('{"sides": NaN}', 400, "JSON"),
        ('{"outcome": "\\ud800"}', 400, "JSON"),
        pytest.param("[" * 100_000, 400, "JSON", id="endless"),
        ("[" * 11 + "]" * 11, 400, "nested"),
        pytest.param(" " * 300_000, 413, "262,144", id="huge"),
        (duel("A\x00"), 400, "NUL"),
        (duel(playedat="2024-01-01"), 422, "playedat"),
        (duel(played_at="yesterday"), 422, "played_at: Write an ISO"),
        (duel(played_at=1700000000), 422, "played_at"),
        (duel(played_at="0001-01-01T00:00:00+14:00"), 422, "too long ago"),
        (duel(played_at="9999-12-31T23:59:59-14:00"), 422, "future"),
        (duel(outcome="Tickling"), 422, "Choose from"),
        (duel(scores=(10**30, 1)), 422, "sides.0.score"),
        (duel(scores=(True, 0)), 422, "sides.0.score"),
        (duel(scores=(1, None)), 422, "every side"),
        (duel("Ada", "ADA"), 422, "twice"),
        (duel({}), 422, "Give a name"),
        (duel({"id": 10**30}), 422, "sides.0.players.0.id"),
    ],
)
def test_a_bad_body_is_answered_with_its_cause(staff, body, status, cause):
    assert cause in staff.report(body, status)["detail"]
    assert not Match.objects.exists()


@pytest.mark.parametrize(
    ("address", "status", "cause"),
    [
        (f"{MATCHES}?limit=1001", 422, "limit"),
        (f"{MATCHES}?offset=-1", 422, "offset"),
        (f"{MATCHES}?until=soon", 422, "2024-01-31"),
        (f"{MATCHES}?" + "a=1&" * 1001, 400, "parameters"),
        (f"{MATCHES}/", 404, "slash"),
        ("/api/v1/", 404, "/api/v1/docs"),
        ("/api/v1/players?q=%00", 422, "NUL"),
        (f"/api/v1/players/{10**30}", 404, "no such player"),
        (f"/api/v1/matches/{10**30}", 404, "no such match"),
        ("/api/v1/matches/1/void", 405, "POST"),
    ],
    ids=lambda value: str(value)[:60],
)
def test_a_bad_address_is_answered_with_its_cause(ladder, client, address, status, cause):
    response = client.get(address)
    assert response.status_code == status
    assert cause in response.json()["detail"]


def test_no_json_brings_the_server_down(staff):
    leaves = st.none() | st.integers() | st.floats() | st.text(max_size=5) | st.sampled_from(["Ada", "Bob", 1, 2])
    keys = st.sampled_from(["players", "score", "place", "name", "id", "statistics", "kd"])
    values = st.recursive(leaves, lambda inner: st.lists(inner, max_size=2) | st.dictionaries(keys, inner, max_size=3))

    @settings(max_examples=60)
    @given(values, keys, values)
    def post(player, key, value):
        body = {"sides": [{"players": [player], "place": 1}, {"players": ["Cy"], "place": 2, key: value}]}
        assert staff.client.post(MATCHES, json.dumps(body), "application/json").status_code in (201, 400, 422)

    post()


def test_each_user_has_their_own_limits(staff, monkeypatch):
    now = timezone.now().replace(second=15)
    monkeypatch.setattr(timezone, "now", lambda: now)
    for name in ("READS", "WRITES"):
        monkeypatch.setattr(envelope, name, getattr(envelope, name)._replace(times=1))
    staff.get("/me")
    staff.report(duel())
    for response in (staff.client.get(MATCHES), staff.client.post(MATCHES, duel(), "application/json")):
        assert (response.status_code, response["Retry-After"]) == (429, "45")
    assert Api().get("/competitions/ladder/matches")["count"] == 1
