"""Replaying and importing a sheet of results, against the usual Django way and against openskill.

    python -m benchmarks.replay RESULTS.csv

The sheet has the columns date, home_team, away_team, home_score and away_score.
"""

import csv
import io
import sys
from itertools import count, cycle
from pathlib import Path

from django.core.management import call_command
from openskill.models import PlackettLuce

from benchmarks.harness import report, timed
from league.core.models import Competition
from league.core.services.recalculation import catch_up, request_replay
from league.core.services.rules import change_settings

# Models can only be defined once the harness has set Django up.
from benchmarks import usual  # isort: skip


def import_sheet(path: Path, slug: str, *options: str) -> Competition:
    quiet = io.StringIO()
    call_command("import_matches", path, *options, competition=slug, create=True, stdout=quiet, stderr=quiet)
    return Competition.objects.get(slug=slug)


def time_rewriting_replay(season: Competition, runs: int = 5) -> float:
    """The worst case: from a new base every ledger row differs, and has to be written."""
    bases = cycle([season.ruleset.engine.base + 1, season.ruleset.engine.base])
    return timed(lambda: catch_up(season), runs, prepare=lambda: change_settings(season, {"base": next(bases)}, None))


def time_openskill(rows: list[dict[str, str]]) -> float:
    results = [(row["home_team"], row["away_team"], [int(row["home_score"]), int(row["away_score"])]) for row in rows]

    def rate() -> None:
        model, teams = PlackettLuce(), {}
        for home, away, scores in results:
            sides = [[teams.get(home) or model.rating()], [teams.get(away) or model.rating()]]
            [teams[home]], [teams[away]] = model.rate(sides, scores=scores)

    return timed(rate, runs=3)


def main(path: Path) -> None:
    season = import_sheet(path, "sheet")
    rewriting = time_rewriting_replay(season)
    unchanged = timed(lambda: catch_up(season), prepare=lambda: request_replay(season, None))
    numbers = count()
    importing = timed(lambda: import_sheet(path, f"sheet-{next(numbers)}"), runs=3)

    with path.open(encoding="utf-8") as file:
        openskill = time_openskill(list(csv.DictReader(file)))
    usual.create_tables()
    usual_load = timed(lambda: usual.load(path), runs=1)
    usual_replay = timed(usual.replay, runs=1)

    for name, ours, lead in ("every row rewritten", rewriting, 3), ("nothing to rewrite", unchanged, 2):
        for rival, theirs, target in ("the usual Django way", usual_replay, 10), ("openskill", openskill, lead):
            report(f"Replay, {name}: × {rival}", theirs / ours, at_least=target, detail=f"{ours:.2f} s, {theirs:.2f} s")
    ours = time_rewriting_replay(import_sheet(path, "skill", "--set", "system=skill"))
    report("Replay under skill: × openskill", openskill / ours, at_least=2, detail=f"{ours:.2f} s, {openskill:.2f} s")
    theirs = usual_load + usual_replay
    report(
        "Import: × bulk_create and the usual replay",
        theirs / importing,
        at_least=5,
        detail=f"{importing:.2f} s, {theirs:.2f} s",
    )


if __name__ == "__main__":
    main(Path(sys.argv[1]))
