"""The command line as a newcomer meets it: real processes, and a data folder that does not exist yet."""

import socket

import httpx
import pytest

from tests.support.processes import Machine, eventually, is_listening


@pytest.fixture
def machine(tmp_path):
    with Machine(tmp_path) as machine:
        yield machine


def get(address, **headers):
    return httpx.get(address, headers=headers, timeout=60, trust_env=False)


def test_serve_goes_from_nothing_to_a_signed_in_administrator_and_leaves_nothing_behind(machine):
    server = machine.serve()
    link = server.says(rf"{server.address}/setup/\S+/")
    with httpx.Client(timeout=60, trust_env=False, follow_redirects=True) as browser:
        browser.get(link)
        account = {"username": "ada", "password1": "correct horse", "password2": "correct horse"}
        page = browser.post(link, data={**account, "csrfmiddlewaretoken": browser.cookies["csrftoken"]})
        assert page.url.path == "/admin/"
    assert get(link).status_code == 404
    assert get(f"{server.address}/", host="elsewhere.example").status_code == 400
    server.says("Set SITE_URL")
    assert b"DEBUG" not in get(f"{server.address}/nothing-here/").content
    assert (machine.home / "secret_key").stat().st_mode & 0o777 == 0o600

    status, output = machine.run("serve", "--port", server.port)
    assert (status, "Try another --port" in output, "Traceback" in output) == (1, True, False)

    status, output = machine.run("import_matches", "results.csv", "--competition", "office", TIME_ZONE="Asia/Tokyo")
    assert (status, output.startswith("TIME_ZONE is Asia/Tokyo here, but was Europe/London")) == (1, True)

    # Every child holds the listening socket, so it closes only when the last of them has gone.
    server.popen.kill()
    eventually(lambda: not is_listening(server.port))


def test_behind_an_https_proxy_only_site_url_is_needed(machine):
    machine.environment["SITE_URL"] = "https://league.example.org"
    assert machine.run("check", "--deploy", "--fail-level", "WARNING")[0] == 0
    server = machine.serve()
    link = server.says(r"https://league.example.org/setup/\S+/").replace("https://league.example.org", server.address)
    for proxy_adds in ({"x-forwarded-proto": "https"}, {}):
        page = get(link, host="league.example.org", **proxy_adds)
        assert page.status_code == 200
        assert "Secure" in page.headers["set-cookie"]
        assert "strict-transport-security" in page.headers
    # What a proxy that drops Host sends, and a name that is not this site's.
    assert [get(link, host=host).status_code for host in ("10.0.0.5:8000", "elsewhere.example")] == [200, 400]
    plain = get(f"{server.address}/admin/", **{"x-forwarded-proto": "http"})
    assert plain.headers["location"] == "https://league.example.org/admin/"


def test_the_demo_keeps_away_from_real_data(machine, tmp_path):
    real = {"DATABASE_URL": f"sqlite:///{tmp_path}/real.sqlite3", "REDIS_URL": "unused", "EMAIL_URL": "unused"}
    server = machine.serve("--demo", **real)
    assert b"Foosball" in get(f"{server.address}/competitions/foosball/").content
    assert b"Be the organiser" in get(f"{server.address}/demo/").content
    assert [each.name for each in machine.home.iterdir()] == ["demo"]
    assert not (tmp_path / "real.sqlite3").exists()
    server.popen.terminate()
    assert server.finish() == 0
    assert "Traceback" not in server.output
    assert not list(machine.home.rglob("*-wal"))


def test_commands_that_race_on_a_new_data_folder_all_work(machine):
    racers = [
        machine.start("createsuperuser", "--noinput", "--username", "ada", "--email", "ada@example.com"),
        machine.start("verify"),
        machine.start("migrate"),
    ]
    assert [racer.finish() for racer in racers] == [0, 0, 0]


def test_a_database_that_cannot_be_used_or_a_bad_setting_is_a_plain_message(machine, tmp_path):
    (tmp_path / "notes.txt").write_text("Not a database. " * 100)
    with socket.socket() as closed:
        closed.bind(("127.0.0.1", 0))
        for setting, words in [
            ({"DATABASE_URL": f"postgres://127.0.0.1:{closed.getsockname()[1]}/league"}, "Cannot use the database"),
            ({"DATABASE_URL": f"sqlite:///{tmp_path}/notes.txt"}, "Cannot use the database"),
            ({"TIME_ZONE": "London"}, "TIME_ZONE should be"),
        ]:
            status, output = machine.run("verify", **setting)
            assert status == 1
            assert output.startswith(words)
