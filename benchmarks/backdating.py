"""How old the table gets while a result is backdated to the start of a long season every two seconds.

python -m benchmarks.backdating [MATCHES [SECONDS BETWEEN RESULTS]]
"""

import sys
import time
from concurrent.futures import ThreadPoolExecutor

from django.db import connection

from benchmarks.harness import generate, report, timed
from league.core.models import Competition, LedgerRow
from league.core.queries.verification import first_difference
from league.core.services.matches import Result, record_match
from league.core.services.recalculation import catch_up, run_recalculation

RESULTS = 10


def main(matches: int, pause: float) -> None:
    season = generate("backdated", matches, matches // 50)
    first = season.events.earliest("at")
    entered: dict[int, float] = {}

    def backdate() -> int:
        return record_match(Competition.objects.get(pk=season.pk), Result(first.sides, first.at), None).pk

    def keep_backdating() -> None:
        for _ in range(RESULTS):
            pk = backdate()
            entered[pk] = time.perf_counter()
            time.sleep(pause)
        connection.close()

    replay = timed(lambda: catch_up(season), runs=3, prepare=backdate)
    waits: dict[int, float] = {}
    with ThreadPoolExecutor(1) as thread:
        backdating = thread.submit(keep_backdating)
        while len(waits) < RESULTS and not (backdating.done() and backdating.exception()):
            season.refresh_from_db()
            if season.owed_id:
                run_recalculation(season.owed_id)
            for pk in LedgerRow.objects.filter(pk__in=entered.copy()).values_list("pk", flat=True):
                waits.setdefault(pk, time.perf_counter() - entered[pk])
            time.sleep(0.01)
        backdating.result()
    catch_up(season)
    assert first_difference(season) is None
    oldest = max(waits.values())
    report("The table's greatest age, in replays", oldest / replay, at_most=3, detail=f"{oldest:.1f} s, {replay:.1f} s")


if __name__ == "__main__":
    main(int(sys.argv[1]) if sys.argv[1:] else 300_000, float(sys.argv[2]) if sys.argv[2:] else 2)
