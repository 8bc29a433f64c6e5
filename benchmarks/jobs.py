"""A round of each of the workers' timers, and evaluating a player for fair play."""

from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from functools import partial

from benchmarks.comparing import Comparison, Work, compare, tabulate
from benchmarks.sites import Site
from benchmarks.visiting import undone

# isort: split

from league.queries.fair_play.policy import thresholds_of
from league.services.fair_play.evaluating import evaluate_player
from league.tasks import SCHEDULE


def calling(prepare: Callable[[Site], Callable[[], object]]) -> Work:
    @contextmanager
    def work(site: Site) -> Iterator[Callable[[], object]]:
        with undone():
            yield prepare(site)

    return work


def evaluating(site: Site) -> Callable[[], object]:
    return partial(evaluate_player, site.season, site.values["player"], thresholds_of(site.season))


def comparisons(sites: Sequence[Site]) -> Iterator[Comparison]:
    yield compare("Evaluating the keenest player for fair play", sites, calling(evaluating))
    for timer in SCHEDULE:
        yield compare(f"`{timer.function.__name__}`", sites, calling(lambda site, timer=timer: timer.function))


def run(sites: Sequence[Site]) -> None:
    tabulate("Timers and jobs", comparisons(sites))
