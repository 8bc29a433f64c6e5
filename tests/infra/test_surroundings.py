"""What the site needs of the locale, a connection pooler, Redis, threads and the operating system."""

import gc
import os
import shutil
import socket
import sys
from threading import Event, Thread
from urllib.request import getproxies_environment

import pytest
from django.db import connection
from django.db.migrations.loader import MigrationLoader
from django.db.migrations.recorder import MigrationRecorder

from league.infra import cache as outages
from league.infra import environment
from league.infra.batches import without_collecting
from league.infra.cache import RedisOrDatabaseCache
from league.infra.db.upgrades import ADVISORY_LOCK, is_ahead_of_code, schema_lock
from league.infra.processes import WebServer
from league.infra.rate_limits import TooOften
from tests.support.processes import Machine, eventually, free_port, is_listening


def test_commands_take_and_print_any_name_in_an_ascii_locale(tmp_path):
    sheet = tmp_path / "Zoë.csv"
    sheet.write_text("Date,Winner,Loser\n2024-01-31,Zoë,李娜\n", "utf-8")
    with Machine(tmp_path, LC_ALL="C", PYTHONUTF8="0", PYTHONCOERCECLOCALE="0") as machine:
        assert machine.run("import_matches", sheet, "--competition", "club", "--create", "--set", "name=Café")[0] == 0
        status, output = machine.run("standings", "club")
    assert status == 0
    assert "Zoë" in output
    assert "李娜" in output


@pytest.mark.skipif(connection.vendor != "postgresql", reason="SQLite is locked through a file")
@pytest.mark.django_db(transaction=True)
def test_the_schema_lock_belongs_to_a_transaction_so_a_pooler_cannot_keep_it():
    def ask(statement, *values):
        with connection.cursor() as cursor:
            cursor.execute(statement, values)
            return cursor.fetchall()

    holders = (
        "SELECT state FROM pg_locks JOIN pg_stat_activity USING (pid) WHERE locktype = 'advisory' AND datname = %s"
    )
    with schema_lock():
        assert ask(holders, connection.settings_dict["NAME"]) == [("idle in transaction",)]
    assert ask("SELECT pg_try_advisory_xact_lock(%s)", ADVISORY_LOCK) == [(True,)]


def test_an_unknown_migration_is_from_a_newer_release_however_its_name_sorts(db):
    MigrationRecorder(connection).record_applied("removed_app", "0001_initial")
    assert not is_ahead_of_code(MigrationLoader(connection))
    MigrationRecorder(connection).record_applied("league", "0002_backported")
    assert is_ahead_of_code(MigrationLoader(connection))


@pytest.mark.skipif(not shutil.which("redis-server"), reason="needs redis-server on PATH")
def test_a_connection_to_redis_that_broke_while_idle_is_replaced(tmp_path, settings, monkeypatch):
    monkeypatch.setattr(outages, "_paused_until", 0)
    with Machine(tmp_path) as machine:
        port = free_port()
        machine.start("--bind", "127.0.0.1", "--port", port, "--save", "", program=["redis-server"])
        eventually(lambda: is_listening(port))
        cache = RedisOrDatabaseCache([f"redis://127.0.0.1:{port}"], {"OPTIONS": settings.REDIS_TIMEOUTS})
        cache.set("key", "kept")
        pool = cache._cache.get_client().connection_pool
        pool.release(idle := pool.get_connection())
        # As when a firewall has forgotten it: nothing shows until something is sent.
        idle._sock.shutdown(socket.SHUT_WR)
        monkeypatch.setattr(idle, "can_read", lambda *args, **options: False)
        idle.next_health_check = 0
        assert cache.get("key") == "kept"
    assert outages._paused_until == 0


def test_the_web_server_keeps_a_connection_for_longer_than_caddy_does():
    with socket.create_server(("127.0.0.1", 0)) as listener:
        assert WebServer(listener, 1).cfg.keepalive > 120


@pytest.mark.parametrize(
    ("given", "used"), [({}, {"no": "*"}), ({"HTTPS_PROXY": "http://proxy.example"}, {"https": "http://proxy.example"})]
)
def test_macos_is_never_asked_for_its_proxies(monkeypatch, given, used):
    monkeypatch.setattr(os, "environ", dict(given))
    monkeypatch.setattr(sys, "platform", "darwin")
    environment.avoid_system_proxies()
    assert getproxies_environment() == used


def test_garbage_collection_comes_back_however_two_threads_interleave(monkeypatch):
    looked, first_left, is_enabled = Event(), Event(), gc.isenabled

    def look_and_linger():
        found = is_enabled()
        looked.set()
        first_left.wait(0.2)
        return found

    second = Thread(target=without_collecting()(lambda: None))
    with without_collecting():
        monkeypatch.setattr(gc, "isenabled", look_and_linger)
        second.start()
        looked.wait()
    first_left.set()
    second.join()
    assert is_enabled()


@pytest.mark.parametrize(("seconds", "words"), [(1, "1 second."), (61, "61 seconds."), (600, "10 minutes.")])
def test_a_rate_limit_words_the_wait_that_it_asks_for(seconds, words):
    assert str(TooOften(seconds)).endswith(f"Try again in {words}")
