"""Redis may lose a message, repeat it or fall silent. The database remembers."""

import pytest
from django.core.cache import cache
from django.db import connection

from league.core.models import Match
from league.core.services.matches import edit_match
from league.core.services.recalculation import request_replay
from league.core.services.rules import change_settings
from league.infra import cache as outages
from league.infra import job_alerts, tasks
from tests.infra.resilience.checks import end_first_lease, published, settled
from tests.support.factories import day, result
from tests.support.processes import eventually

needs_postgresql = pytest.mark.skipif(
    connection.vendor != "postgresql", reason="Celery workers are tested on PostgreSQL: set DATABASE_URL"
)
HEAVY = tasks.Worker.HEAVY.value
NO_SWEEP = {"SWEEP": "3600"}


@pytest.fixture
def redis_cache(redis, settings):
    default = {"BACKEND": "league.infra.cache.RedisOrDatabaseCache", "LOCATION": redis.url}
    settings.CACHES = {**settings.CACHES, "default": default | {"OPTIONS": settings.REDIS_TIMEOUTS}}


@needs_postgresql
@pytest.mark.parametrize("outage", ["stop", "silence"])
def test_a_correction_saved_while_redis_is_away_is_served_when_it_returns(ladder, redis, machine, client, outage):
    worker = machine.start("worker")
    request_replay(ladder, None)
    settled(ladder)
    before = published(ladder)

    getattr(redis, outage)()
    edit_match(Match.objects.get(at=day(0)), result(ladder, "Newcomer>A"), None)
    assert client.get(ladder.get_absolute_url()).status_code == 200
    assert published(ladder) == before
    assert ladder.recalculating

    redis.restart()
    settled(ladder)
    assert published(ladder) != before
    assert "Starting another" not in worker.output


@needs_postgresql
def test_a_job_delivered_to_two_workers_is_done_once(ladder, redis, machine, computed, written, handled):
    computed.close()
    for _ in range(2):
        machine.start("worker", **NO_SWEEP)
    change_settings(ladder, {"k": 64}, None)
    first = eventually(lambda: computed.arrivals)[0]
    eventually(lambda: job_alerts.deliver_on_commit(ladder.owed) or set(handled.arrivals) - {first})
    computed.open()
    assert settled(ladder).attempt == 1
    assert computed.arrivals == written.arrivals == [first]


@needs_postgresql
def test_a_worker_that_was_given_up_for_dead_writes_nothing(ladder, redis, machine, computed, written):
    computed.close()
    machine.start("worker")
    change_settings(ladder, {"k": 64}, None)
    eventually(lambda: computed.arrivals)
    end_first_lease()
    eventually(lambda: len(computed.arrivals) == 2)
    computed.open()
    assert settled(ladder).attempt == 2
    assert len(written.arrivals) == 1


def test_sweeps_do_not_pile_up_while_no_worker_runs(ladder, redis):
    request_replay(ladder, None)
    assert redis.client.llen(HEAVY) == 1
    redis.client.delete(HEAVY)
    for _ in range(5):
        job_alerts.resend_due_jobs()
    assert redis.client.llen(HEAVY) == 1


@pytest.mark.parametrize("outage", ["stop", "silence"])
def test_the_database_stands_in_for_the_cache_and_redis_is_asked_only_once(redis, redis_cache, outage, caplog):
    cache.set("tries", 1)
    assert redis.client.dbsize() == 1
    getattr(redis, outage)()
    assert cache.add("tries", 1)
    assert cache.incr("tries") == cache.get("tries") == 2
    assert caplog.text.count("Redis does not answer") == 1

    redis.restart()
    outages._paused_until = 0
    cache.set("tries", 3)
    assert redis.client.dbsize() == 1
