import pytest

from tests.support.factories import season

pytestmark = pytest.mark.django_db

ALLOWED = "Access-Control-Allow-Origin"


def test_any_origin_may_read_what_a_stranger_gets_and_nothing_else(client, owner):
    season(), season("secret", visibility="private")
    client.force_login(owner)
    statuses = {"competitions/ladder/standings": 200, "competitions/secret": 404, "nonsense": 404}
    for path, status in [*statuses.items()] * 2:
        response = client.get(f"/api/v1/{path}")
        assert (response.status_code, response[ALLOWED]) == (status, "*")
        assert "Access-Control-Allow-Credentials" not in response
    assert ALLOWED not in client.get("/api/v1/competitions", headers={"Authorization": "Bearer token"})
    assert ALLOWED not in client.post("/api/v1/competitions/ladder/matches")
    assert ALLOWED not in client.get("/competitions/ladder/")


def test_a_failure_can_be_read_too(client, monkeypatch):
    def fail(*args):
        raise RuntimeError

    monkeypatch.setattr("league.core.api.envelope._fault_in", fail)
    client.raise_request_exception = False
    response = client.get("/api/v1/competitions")
    assert (response.status_code, response[ALLOWED]) == (500, "*")


def test_a_preflight_allows_reading_but_not_writing_or_a_token(client):
    def ask(method):
        return client.options("/api/v1/competitions", headers={"Access-Control-Request-Method": method})

    assert (ask("GET").status_code, ask("GET")[ALLOWED]) == (204, "*")
    assert "Authorization" not in ask("GET")["Access-Control-Allow-Headers"]
    assert ALLOWED not in ask("POST")
