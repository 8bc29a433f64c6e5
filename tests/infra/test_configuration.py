import os
import socket
import ssl
from datetime import timedelta

import pytest
from django.core.exceptions import ImproperlyConfigured
from django.core.management import CommandError, call_command
from django.db import connection
from django.db.migrations.loader import MigrationLoader
from django.db.migrations.recorder import MigrationRecorder
from django.test import Client
from django.utils import timezone

from league import celery
from league.infra import checks, environment
from league.infra import checks as peers
from league.infra.db.upgrades import require_usable
from league.infra.environment import stored_secret_key


@pytest.fixture(autouse=True)
def own_environment(monkeypatch):
    monkeypatch.setattr(os, "environ", dict(os.environ))


@pytest.mark.parametrize(
    ("name", "value", "read"),
    [
        ("SITE_URL", "league.example.org", environment.site_url),
        ("SITE_URL", "https://example.org/league", environment.site_url),
        ("SITE_URL", "https://example.org:secret", environment.site_url),
        ("SITE_URL", "https://", environment.site_url),
        ("SITE_URL", "http://[", environment.site_url),
        ("TIME_ZONE", "London", environment.time_zone),
        ("TIME_ZONE", "Europe", environment.time_zone),
        ("DATABASE_URL", "mysql://me:secret@localhost/league", lambda: environment.database(environment.PACKAGE)),
        ("DATABASE_URL", "postgres://me:secret@localhost", lambda: environment.database(environment.PACKAGE)),
        ("REDIS_URL", "localhost:6379", environment.redis_url),
        ("REDIS_URL", "redis://:secret@localhost/league", environment.redis_url),
        ("EMAIL_URL", "me:secret@localhost", environment.email_url),
        ("WEB_PROCESSES", "0", environment.web_processes),
        ("LADDERHOUSE_HOME", __file__, environment.data_folder),
    ],
)
def test_a_bad_value_is_refused_by_name_without_showing_a_password(name, value, read):
    os.environ[name] = value
    with pytest.raises(ImproperlyConfigured, match=name) as refusal:
        read()
    assert "secret" not in str(refusal.value)


@pytest.mark.parametrize(
    ("given", "host", "expected"),
    [
        ("", "127.0.0.1", "http://127.0.0.1:8123"),
        ("", "::1", "http://[::1]:8123"),
        ("", "0.0.0.0", f"http://{socket.gethostname().lower()}:8123"),
        ("https://League.example.org:443/", "0.0.0.0", "https://league.example.org"),
    ],
)
def test_the_sites_address_follows_serve_unless_it_is_given(given, host, expected):
    os.environ["SITE_URL"] = given
    environment.prepare_to_serve(host, 8123, demo=False)
    assert environment.site_url() == expected
    assert environment.answers_to_any_name() == (host == "0.0.0.0" and not given)


def found(*functions):
    return [message.id for check in functions for message in check() if message.hint]


@pytest.mark.parametrize(
    ("changes", "expected"),
    [
        ({}, []),
        ({"EMAIL_URL": "consolemail://", "ALLOWED_HOSTS": ["*"]}, ["league.E001"]),
        ({"EMAIL_URL": "consolemail://"}, ["league.W001"]),
        ({"SECRET_KEY": "changeme"}, ["league.W003"]),
    ],
)
def test_settings_that_will_not_do_what_was_meant_get_a_hint(settings, changes, expected):
    for name, value in changes.items():
        setattr(settings, name, value)
    assert found(checks.check_email, checks.check_secret_key) == expected


def test_a_readable_secret_key_and_servers_that_do_not_answer_get_hints(settings, tmp_path):
    settings.HOME = tmp_path
    (tmp_path / "secret_key").touch()
    (tmp_path / "secret_key").chmod(0o644)
    assert found(checks.check_secret_key) == ["league.W002"]
    with socket.socket() as closed:
        closed.bind(("127.0.0.1", 0))
        settings.EMAIL_BACKEND = "django.core.mail.backends.smtp.EmailBackend"
        settings.EMAIL_HOST, settings.EMAIL_PORT = closed.getsockname()
        settings.REDIS_URL = f"redis://127.0.0.1:{settings.EMAIL_PORT}"
        with pytest.raises(CommandError, match="EMAIL_URL is not set"):
            call_command("sendtestemail", "ada@example.com")
        settings.EMAIL_URL = f"smtp://127.0.0.1:{settings.EMAIL_PORT}"
        with pytest.raises(CommandError, match="was not sent"):
            call_command("sendtestemail", "ada@example.com")
        on_sqlite = ["league.W004"] * (connection.vendor == "sqlite")
        assert found(checks.check_redis, checks.check_mail_server) == [*on_sqlite, "league.W005", "league.W009"]


def test_an_empty_secret_key_file_is_refused(tmp_path):
    (tmp_path / "secret_key").touch()
    with pytest.raises(ImproperlyConfigured, match="is empty"):
        stored_secret_key(tmp_path / "secret_key")


@pytest.mark.parametrize(
    ("name", "value"),
    [("SECRET_KEY", "another secret"), ("TIME_ZONE", "Asia/Tokyo"), ("SITE_URL", "https://a.example")],
)
def test_a_machine_that_disagrees_with_the_last_to_start_is_told_how(db, settings, name, value):
    peers.leave_note("worker")
    assert list(checks.check_database()) == []
    setattr(settings, name, value)
    os.environ[name] = value
    [warning] = checks.check_database()
    assert name in warning.msg
    assert (value in warning.msg) == (name != "SECRET_KEY")


@pytest.mark.skipif(connection.vendor != "postgresql", reason="SQLite has no clock of its own")
@pytest.mark.parametrize("seconds", [-60, 60])
def test_a_wrong_clock_gets_a_hint(db, monkeypatch, seconds):
    wrong = timezone.now() + timedelta(seconds=seconds)
    monkeypatch.setattr(timezone, "now", lambda: wrong)
    assert found(checks.check_database) == ["league.W006"]


def test_a_database_from_a_newer_release_is_refused(db):
    MigrationRecorder(connection).record_applied("league", "9999_later")
    with pytest.raises(ImproperlyConfigured, match="newer Ladderhouse"):
        require_usable(MigrationLoader(connection))
    assert [message.id for message in checks.check_database()] == ["league.W010"]


def test_celery_checks_the_certificate_of_redis(settings):
    settings.REDIS_URL = "rediss://redis.invalid"
    assert celery.create_app().connection_for_write().ssl["ssl_cert_reqs"] == ssl.CERT_REQUIRED


def test_a_form_from_another_address_says_where_the_site_is(db, settings):
    page = Client(enforce_csrf_checks=True).post("/accounts/login/", headers={"origin": "https://league.example.org"})
    assert page.status_code == 403
    assert f'only at <a href="{settings.SITE_URL}/">' in page.text
