import os
import socket

import pytest
from django.core.exceptions import ImproperlyConfigured

from league import checks, environment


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
    assert [message.id for message in checks.check_configuration() if message.hint] == expected


def test_a_readable_secret_key_and_a_missing_redis_get_hints(settings, tmp_path):
    settings.HOME = tmp_path
    (tmp_path / "secret_key").touch()
    (tmp_path / "secret_key").chmod(0o644)
    with socket.socket() as closed:
        closed.bind(("127.0.0.1", 0))
        settings.REDIS_URL = f"redis://127.0.0.1:{closed.getsockname()[1]}"
        assert [message.id for message in checks.check_configuration()] == ["league.W002", "league.W004", "league.W005"]
