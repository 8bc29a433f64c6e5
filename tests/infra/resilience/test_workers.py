"""Whatever happens to a worker, nothing is lost, doubled or left half under the old rules."""

import os
import signal
from concurrent.futures import ThreadPoolExecutor
from random import Random
from threading import Barrier

import pytest
from django.db import connection

from league.core.models import Competition, LedgerRow, Match, Recalculation
from league.core.queries.verification import first_difference
from league.core.services.matches import edit_match, record_match
from league.core.services.recalculation import request_replay
from league.core.services.rules import change_settings
from league.core.services.voids import void_matches
from ratings import ENGINE_VERSION
from tests.infra.resilience.checks import end_first_lease, published, settled
from tests.support.factories import day, play, result
from tests.support.processes import eventually


def test_a_worker_killed_while_it_publishes_leaves_the_old_rules_and_numbers(ladder, start_worker, written):
    before = published(ladder)
    written.close()
    worker = start_worker()
    change_settings(ladder, {"k": 64}, None)
    eventually(lambda: written.arrivals)
    assert published(ladder) == before
    worker.kill()
    assert published(ladder) == before

    written.open()
    start_worker()
    end_first_lease()
    job = settled(ladder)
    assert (job.attempt, job.interruptions, ladder.ruleset.engine.k) == (2, 1, 64)


def test_a_worker_process_that_dies_is_started_again(ladder, start_worker, computed):
    computed.close()
    start_worker()
    request_replay(ladder, None)
    os.kill(eventually(lambda: computed.arrivals)[0], signal.SIGKILL)
    computed.open()
    end_first_lease()
    assert settled(ladder).attempt == 2


def test_a_worker_that_is_asked_to_stop_hands_its_job_back(ladder, start_worker, computed):
    computed.close()
    worker = start_worker()
    request_replay(ladder, None)
    eventually(lambda: computed.arrivals)
    os.killpg(worker.popen.pid, signal.SIGTERM)
    assert worker.finish() == 0
    assert list(Recalculation.objects.values_list("state", "failures")) == [("waiting", 0)]


@pytest.mark.parametrize(
    ("tail", "rules", "starts_over"),
    [(3, {}, False), (8, {}, False), (1, {"k": 48}, True)],
    ids=["a short tail", "a long tail", "new rules"],
)
def test_results_that_arrive_during_a_replay_are_published_with_it(
    ladder, start_worker, computed, written, tail, rules, starts_over
):
    computed.close()
    start_worker()
    change_settings(ladder, {"k": 64}, None)
    eventually(lambda: computed.arrivals)
    before = published(ladder)
    for _ in range(tail):
        play(ladder, "Newcomer>A")
    change_settings(ladder, rules, None)
    assert published(ladder) == before

    computed.open()
    assert settled(ladder).attempt == 1
    assert LedgerRow.objects.count() == 12 + tail
    assert ladder.ruleset.engine.k == rules.get("k", 64)
    assert len(written.arrivals) == (1 if starts_over else 2)


def test_a_correction_made_during_a_cascade_may_reach_further_back(ladder, start_worker, computed):
    computed.close()
    start_worker()
    play(ladder, "A>B", at=day(10, hour=1))
    play(ladder, "C>D", at=day(10, hour=2))
    play(ladder, "E>F", at=day(10, hour=3))
    eventually(lambda: computed.arrivals)
    void_matches(ladder, [Match.objects.get(at=day(9)).pk], None)
    computed.open()
    settled(ladder)
    assert LedgerRow.objects.count() == 14


def test_eight_writers_race_a_worker(ladder, start_worker, handled):
    start_worker()
    request_replay(ladder, None)
    eventually(lambda: handled.arrivals)
    together = Barrier(8)

    def write(seed):
        random, mine = Random(seed), Competition.objects.get(pk=ladder.pk)

        def some_result(at=None):
            return result(mine, ">".join(random.sample("ABCDEF", 2)), at=at)

        try:
            together.wait()
            kept = [record_match(mine, some_result(at), None) for at in (None, day(seed), None, day(seed + 3), None)]
            edit_match(kept[1], some_result(), None)
            void_matches(mine, [kept.pop().pk], None)
            return {match.pk for match in kept}
        finally:
            connection.close()

    with ThreadPoolExecutor(8) as writers:
        acknowledged = set().union(*writers.map(write, range(8)))
    settled(ladder)
    assert acknowledged <= set(LedgerRow.objects.values_list("pk", flat=True))
    assert LedgerRow.objects.count() == ladder.match_count == 12 + 8 * 4
    assert not Recalculation.objects.filter(failures__gt=0).exists()


def test_a_season_on_an_older_engine_is_replayed_at_start_up(ladder, start_worker):
    Competition.objects.update(engine_version=ENGINE_VERSION - 1)
    LedgerRow.objects.all().delete()
    start_worker()
    eventually(Competition.objects.filter(engine_version=ENGINE_VERSION).exists)
    assert first_difference(ladder) is None


def test_an_older_worker_leaves_a_newer_season_alone(ladder, start_worker, handled):
    Competition.objects.update(engine_version=ENGINE_VERSION + 1)
    before = published(ladder)
    play(ladder, "A>B")
    start_worker()
    eventually(lambda: handled.arrivals)
    assert published(ladder) == before
    assert list(Recalculation.objects.values_list("state", "attempt")) == [("waiting", 0)]
