"""A full disk or an absent database is named as such, whichever way one comes in."""

import shutil
import socket
from contextlib import contextmanager
from types import SimpleNamespace

import pytest
from django.db import OperationalError, connection
from django.test import Client

from league.core.admin.pages import page_url
from league.core.models import Competition
from league.infra.db import diagnosis
from league.webhooks.models import Webhook
from tests.support.factories import season

pytestmark = pytest.mark.django_db(transaction=True)


@pytest.fixture(autouse=True)
def no_memory_of_failures(monkeypatch):
    monkeypatch.setattr(diagnosis, "_full_until", [0])


@pytest.fixture
def client(owner):
    client = Client(raise_request_exception=False)
    client.force_login(owner)
    return client


@contextmanager
def full_disk(table):
    """A write to the table makes the database raise its own error for a full disk."""

    def overflow(execute, sql, params, many, context):
        if not sql.startswith((f'INSERT INTO "{table}"', f'UPDATE "{table}"')):
            return execute(sql, params, many, context)
        if connection.vendor == "postgresql":
            return execute("DO $$ BEGIN RAISE disk_full; END $$", None, False, context)
        # The limit cannot go below the present size.
        execute("PRAGMA max_page_count = 1", None, False, context)
        return execute("CREATE TABLE overflow AS SELECT zeroblob(500000000)", None, False, context)

    with connection.execute_wrapper(overflow):
        yield
    connection.close()


def test_a_form_on_a_full_disk_gets_the_cause_and_health_fails_for_a_while(client, caplog):
    form = {"name": "Chat", "format": "json", "url": "https://hooks.example/"}
    with full_disk("league_webhook"):
        page = client.post(page_url(Webhook, "add"), form)
    assert (page.status_code, page["Retry-After"]) == (503, "30")
    assert "disk is full" in page.text
    assert "send the same again" in page.text
    assert "Free some space" in caplog.text
    assert "Traceback" not in caplog.text
    health = client.get("/healthz")
    assert (health.status_code, health.json()["database"]) == (503, "full")

    diagnosis._full_until[0] -= diagnosis.SECONDS_FULL_AFTER_FAILURE
    assert client.get("/healthz").status_code == 200
    assert client.post(page_url(Webhook, "add"), form).status_code == 302


def test_a_session_that_cannot_be_saved_is_not_blamed_on_the_request(client, settings):
    settings.SESSION_SAVE_EVERY_REQUEST = True
    with full_disk("django_session"):
        assert client.get("/").status_code == 503


@pytest.mark.skipif(connection.vendor != "sqlite", reason="PostgreSQL's disk cannot be measured")
def test_health_fails_as_soon_as_the_disk_has_no_room(client, monkeypatch):
    monkeypatch.setattr(shutil, "disk_usage", lambda folder: SimpleNamespace(free=4096))
    assert client.get("/healthz").json()["database"] == "full"


@pytest.mark.skipif(connection.vendor != "postgresql", reason="SQLite has no server to stop")
def test_pages_admin_and_api_say_that_the_database_does_not_answer(client, monkeypatch):
    with socket.socket() as closed, monkeypatch.context() as patch:
        closed.bind(("127.0.0.1", 0))
        connection.close()
        for name, value in zip(("HOST", "PORT"), closed.getsockname(), strict=True):
            patch.setitem(connection.settings_dict, name, value)
        for address in ("/", "/admin/", "/accounts/login/", "/api/v1/competitions", "/api/v1/competitions/a/standings"):
            answer = client.get(address)
            assert answer.status_code == 503
            assert "database does not answer" in (answer.json()["detail"] if "api" in address else answer.text)
            assert "127.0.0.1" not in answer.text
        assert client.get("/healthz").json()["database"] == "unreachable"
    assert client.get("/admin/").status_code == 200


def test_a_bug_is_still_a_bug(client):
    def misspell(execute, sql, *rest):
        return execute(sql.replace("league_competition", "no_such_table"), *rest)

    with connection.execute_wrapper(misspell):
        assert [client.get(address).status_code for address in ("/", "/api/v1/competitions")] == [500, 500]


def test_the_advice_on_a_full_disk_is_to_free_some_space():
    with full_disk("league_competition"), pytest.raises(OperationalError) as failure:
        season()
    assert "Free some space" in diagnosis.describe(failure.value)
    assert "DATABASE_URL" not in diagnosis.describe(failure.value)
    assert not Competition.objects.exists()


def test_a_form_sent_to_an_unknown_host_is_told_to_check_the_address(client, db, settings):
    settings.ALLOWED_HOSTS = ["club.example"]
    response = client.post("/", headers={"host": "other.example"})
    assert (response.status_code, "check that SITE_URL" in response.text) == (400, True)
