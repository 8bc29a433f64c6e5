import shutil
import signal
import sys
from pathlib import Path
from random import Random
from urllib.parse import quote, urlencode

import pytest
from django.db import connection
from kombu import pools
from redis import Redis

from league import celery
from league.infra import cache
from tests.support.factories import day, play, season
from tests.support.processes import Machine, eventually, free_port, is_listening


class Gate:
    """Workers stop here while it is closed, just after the function that it is named for."""

    def __init__(self, folder, name):
        self.closed, self.log = folder / f"{name}.closed", folder / f"{name}.log"
        self.log.touch()

    def close(self):
        self.closed.touch()

    def open(self):
        self.closed.unlink()

    @property
    def arrivals(self):
        """The id of the process, each time that one got here."""
        return [int(pid) for pid in self.log.read_text().split()]


class RedisServer:
    def __init__(self, machine):
        self.machine, self.port = machine, free_port()
        self.url = f"redis://127.0.0.1:{self.port}/0"
        self.client = Redis.from_url(self.url)
        self.start()

    def start(self):
        options = ("--bind", "127.0.0.1", "--port", self.port, "--save", "")
        self.process = self.machine.start(*options, program=["redis-server"])
        eventually(lambda: is_listening(self.port))

    def stop(self):
        self.process.kill()

    def silence(self):
        self.process.popen.send_signal(signal.SIGSTOP)

    def restart(self):
        self.stop()
        self.start()


def database_url():
    config = connection.settings_dict
    if connection.vendor == "sqlite":
        return f"sqlite:///{config['NAME']}"
    login = {name.lower(): config[name] for name in ("HOST", "PORT", "USER", "PASSWORD") if config[name]}
    return f"postgres:///{quote(config['NAME'])}?{urlencode(login)}"


@pytest.fixture
def machine(transactional_db, tmp_path):
    """Its processes share the test's database."""
    program = (sys.executable, Path(__file__).with_name("gated.py"))
    with Machine(tmp_path, program, DATABASE_URL=database_url(), GATES=str(tmp_path)) as machine:
        yield machine


@pytest.fixture
def computed(tmp_path):
    """The numbers are worked out, and no lock is held."""
    return Gate(tmp_path, "compute")


@pytest.fixture
def written(tmp_path):
    """The ledger and the standings are written, but not committed."""
    return Gate(tmp_path, "publish")


@pytest.fixture
def handled(tmp_path):
    return Gate(tmp_path, "run_job")


@pytest.fixture
def redis(machine, settings, monkeypatch):
    """A Redis of the test's own, for this process and for those that it starts."""
    if not shutil.which("redis-server"):
        pytest.skip("needs redis-server on PATH")
    server = RedisServer(machine)
    settings.REDIS_URL = machine.environment["REDIS_URL"] = server.url
    monkeypatch.setattr(cache, "_paused_until", 0)
    monkeypatch.setattr(celery, "app", celery.create_app())
    yield server
    pools.reset()


@pytest.fixture
def start_worker(machine, request):
    """Celery on PostgreSQL. On SQLite, the worker that `serve` runs."""
    if connection.vendor == "sqlite":
        return machine.serve
    request.getfixturevalue("redis")
    return lambda **environment: machine.start("worker", **environment)


@pytest.fixture
def ladder(transactional_db):
    competition, random = season(), Random(1)
    for number in range(12):
        play(competition, ">".join(random.sample("ABCDEF", 2)), at=day(number))
    return competition
