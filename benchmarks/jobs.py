"""A round of each of the workers' timers, and the jobs that read the history. `history` times recalculations."""

from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from functools import partial
from unittest.mock import patch

from benchmarks.comparing import Comparison, Work, compare, tabulate
from benchmarks.pages import HISTORY, ROSTER
from benchmarks.sites import Site
from benchmarks.visiting import undone

# isort: split

from league.core.models import Competition, Match
from league.core.services.preview_jobs import start_preview_job
from league.core.services.rules import propose_settings
from league.fair_play.queries.restrictions import thresholds_of
from league.fair_play.services.evaluation import evaluate_player
from league.importing.models import Import, Undoing, pack
from league.infra import jobs
from league.infra.db.connections import checkpoint
from league.infra.models import Job
from league.infra.tasks import all_jobs, all_timers
from league.stories.services.chronicles import ask_for_chronicle
from league.what_if.models import WhatIf
from league.what_if.services import ask_what_if


def import_a_tenth(season: Competition) -> Import:
    """As if the latest tenth of the matches had come from a file."""
    latest = Match.objects.filter(competition=season, status=Match.Status.FINAL).order_by("-at")
    ids = list(latest.values_list("pk", flat=True)[: season.match_count // 10])
    facts = {"event_ids": pack(ids), "fingerprints": pack(ids), "size": len(ids)}
    return Import.objects.create(competition=season, file_name="tenth.csv", **facts)


def stories_afresh(season: Competition) -> Job:
    season.bookmarks.all().delete()
    return ask_for_chronicle(season)


REPLAYS: dict[str, Callable[[Competition], Job]] = {
    "Previewing a new K": lambda season: start_preview_job(season, "K", propose_settings(season, {"k": 23})),
    "Verifying": lambda season: start_preview_job(season, "Verify afresh", None),
    "Undoing an import of a tenth of the matches": lambda season: Undoing.objects.create(record=import_a_tenth(season)),
    "Reading the stories afresh": stories_afresh,
    "What if K were 23": lambda season: ask_what_if(season, [season.ruleset.with_settings({"k": 23})]),
}


def run_here(job: Job) -> None:
    """In this transaction, which a heartbeat from another connection could only wait for."""
    with patch.object(jobs, "HEARTBEAT_SECONDS", 3600):
        all_jobs()[type(job)].function(job.pk)
    job.refresh_from_db()
    assert job.finished_at, job.error


def calling(prepare: Callable[[Site], Callable[[], object]]) -> Work:
    @contextmanager
    def work(site: Site) -> Iterator[Callable[[], object]]:
        with undone():
            yield prepare(site)

    return work


def evaluating(site: Site) -> Callable[[], object]:
    return partial(evaluate_player, site.season, site.values["player"], thresholds_of(site.season))


def replaying(ask: Callable[[Competition], Job], site: Site) -> Callable[[], object]:
    WhatIf.objects.all().delete()
    return partial(run_here, ask(site.season))


def comparisons(sites: Sequence[Site]) -> Iterator[Comparison]:
    yield compare("Evaluating the keenest player for fair play", sites, calling(evaluating))
    yield compare("Bringing the stories up to date", sites, calling(partial(replaying, ask_for_chronicle)), ROSTER)
    for label, ask in REPLAYS.items():
        yield compare(label, sites, calling(partial(replaying, ask)), HISTORY)
    # A checkpoint would only wait for the transaction that the benchmark holds.
    for timer in (each for each in all_timers() if each.function is not checkpoint):
        yield compare(f"`{timer.function.__name__}`", sites, calling(lambda site, timer=timer: timer.function))


def run(sites: Sequence[Site]) -> None:
    tabulate("Timers and jobs", comparisons(sites))
