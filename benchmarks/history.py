"""Replaying, recording, correcting and looking back, at a million matches.

python -m benchmarks.history RESULTS.csv [MATCHES]
"""

import resource
import subprocess
import sys
from datetime import timedelta
from pathlib import Path

from django.utils import timezone

from benchmarks.harness import LARGE, SMALL, generate, report, timed
from benchmarks.replay import import_sheet, time_rewriting_replay
from league.models import Competition, Event, Match, Participant
from league.queries.standings import table_on
from league.services.matches import Result, edit_match, record_match
from league.services.recalculation import catch_up
from league.services.rules import change_settings
from ratings.events import Side
from ratings.systems import SYSTEMS


def time_per_participant(season: Competition, seconds: float) -> float:
    return seconds / Participant.objects.filter(competition=season).count()


def newest_first(season: Competition) -> "list[Match]":
    return list(Match.objects.filter(competition=season).order_by("-at", "-pk")[:10_001])


def time_recording(season: Competition) -> float:
    results = iter([Result(match.sides) for match in newest_first(season)[:200]])
    return timed(lambda: record_match(season, next(results), None), runs=200)


def time_flipping(season: Competition) -> float:
    pk = newest_first(season)[-1].pk

    def flip() -> None:
        match = Match.objects.get(pk=pk)
        a, b = match.sides
        edit_match(match, Result([Side(a.players, b.place, b.score), Side(b.players, a.place, a.score)]), None)
        catch_up(season)

    return timed(flip)


def time_confirming(season: Competition) -> float:
    yesterday = timezone.now() - timedelta(days=1)
    reports = iter(
        [
            record_match(season, Result(each.sides, yesterday), None, Event.Status.REPORTED)
            for each in newest_first(season)[:9]
        ]
    )

    def confirm() -> None:
        match = next(reports)
        edit_match(match, Result(match.sides), None, status=Event.Status.FINAL)
        catch_up(season)

    return timed(confirm, runs=9)


def replay_memory(season: Competition) -> float:
    """The peak, in GB, of a fresh process that rewrites every row."""
    change_settings(season, {"k": season.ruleset.engine.k + 1}, None)
    subprocess.run([sys.executable, "manage.py", "replay", season.slug], check=True, capture_output=True)
    season.refresh_from_db()
    return resource.getrusage(resource.RUSAGE_CHILDREN).ru_maxrss * 1024 / 1e9


def compare_systems() -> None:
    times = {name: time_rewriting_replay(generate(name, 30_000, 600, system=name), runs=3) for name in SYSTEMS}
    for name in list(SYSTEMS)[1:]:
        report(f"Replay under {name}: × transfer", times[name] / times["transfer"], at_most=2)


def main(sheet: Path, matches: int) -> None:
    real = import_sheet(sheet, "sheet")
    usual_pace = time_per_participant(real, time_rewriting_replay(real))
    compare_systems()
    small, large = generate("small", *SMALL), generate("large", matches, LARGE[1])

    replay = time_rewriting_replay(large, runs=1)
    pace = time_per_participant(large, replay)
    report(
        "Replay, large: time per participant × the sheet's", pace / usual_pace, at_most=1.5, detail=f"{replay:.1f} s"
    )
    report("Replay, large: GB", replay_memory(large), at_most=1)
    half_way = timezone.localdate() - timedelta(days=180)
    for what, seconds, limit in (
        ("Flipping a winner 10,000 from the end", time_flipping(large), 5),
        ("Confirming a day-old match", time_confirming(large), 1),
        ("Standings as of a date", timed(lambda: table_on(large, half_way), runs=3), 10),
    ):
        report(f"{what}: % of a replay", 100 * seconds / replay, at_most=limit, detail=f"{seconds * 1000:.0f} ms")
    at_small, at_large = time_recording(small), time_recording(large)
    report(
        "Recording the newest match: large × small",
        at_large / at_small,
        at_most=1.5,
        detail=f"{at_large * 1000:.1f} ms",
    )


if __name__ == "__main__":
    main(Path(sys.argv[1]), int(sys.argv[2]) if len(sys.argv) > 2 else LARGE[0])
