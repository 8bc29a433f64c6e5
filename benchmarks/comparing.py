"""Timing the same work on both sites, in turns, so that whatever else the machine is doing falls on both."""

from collections.abc import Callable, Iterable, Sequence
from contextlib import AbstractContextManager
from statistics import median
from time import perf_counter
from typing import Any, NamedTuple

from benchmarks.harness import duration, row, table
from benchmarks.sites import Site

# isort: split

from django.db import connection

Work = Callable[[Site], AbstractContextManager[Callable[[], object]]]
"""Prepares one go, gives what is to be timed, and clears up afterwards."""

MOST_RATIO = 2
MOST_SECONDS = 1
"""For any request, however much it has to read."""
FEWEST_TURNS, MOST_TURNS = 3, 12
ENOUGH_SECONDS = 1.5


class Timing(NamedTuple):
    seconds: float
    queries: int


class Comparison(NamedTuple):
    label: str
    small: Timing
    large: Timing
    reads: str = ""
    """What it has to read all of, if anything. Such work has no target for its ratio."""
    is_request: bool = False

    @property
    def ratio(self) -> float:
        return self.large.seconds / self.small.seconds

    @property
    def is_too_long(self) -> bool:
        return self.is_request and self.large.seconds > MOST_SECONDS

    @property
    def is_missed(self) -> bool:
        # One more query is a result that only one site happens to have, such as a reported match on the page.
        return not self.reads and (self.ratio > MOST_RATIO or self.large.queries > self.small.queries + 1)


def compare(label: str, sites: Sequence[Site], work: Work, reads: str = "", turns: int = FEWEST_TURNS) -> Comparison:
    """The best go of each side, since noise only ever adds time. A ratio near the target gets more turns."""
    goes: list[list[Timing]] = []
    while True:
        goes.append([_time(site, work) for site in sites])
        found = Comparison(label, *map(min, zip(*goes, strict=True)), reads)
        is_clear = bool(reads) or 0.7 < found.ratio < 1.4 or len(goes) >= MOST_TURNS
        # A first go also loads templates and fills the database's cache.
        is_long = sum(large.seconds for _small, large in goes[0 if reads else 1 :]) > ENOUGH_SECONDS
        if is_long or (is_clear and len(goes) >= turns):
            return found


def compare_request(label: str, sites: Sequence[Site], work: Work, reads: str = "") -> Comparison:
    return compare(label, sites, work, reads)._replace(is_request=True)


def _time(site: Site, work: Work) -> Timing:
    queries = 0

    def count(execute: Callable[..., Any], sql: str, *others: Any) -> Any:
        nonlocal queries
        queries += not sql.startswith(("BEGIN", "SAVEPOINT", "RELEASE", "SET "))
        return execute(sql, *others)

    site.enter()
    with work(site) as go, connection.execute_wrapper(count):
        started = perf_counter()
        go()
        return Timing(perf_counter() - started, queries)


def tabulate(title: str, comparisons: Iterable[Comparison], shown: Callable[[Comparison], bool] = bool) -> None:
    """Misses and work without a target always get a row. The last line sums up everything that has a target."""
    table(title, "Work", "Small", "Large", "Ratio", "Queries", f"Within {MOST_RATIO}×")
    targeted = []
    for each in comparisons:
        targeted += [] if each.reads else [each]
        if each.reads or each.is_missed or each.is_too_long or shown(each):
            small, large = each.small, each.large
            queries = small.queries if small.queries == large.queries else f"{small.queries}, {large.queries}"
            verdict = f"reads {each.reads}" if each.reads else "MISSED" if each.is_missed else "met"
            verdict += f", MISSED: over {MOST_SECONDS} s" * each.is_too_long
            row(each.label, duration(small.seconds), duration(large.seconds), f"{each.ratio:.1f}", queries, verdict)
    if ratios := [each.ratio for each in targeted]:
        met = sum(not each.is_missed for each in targeted)
        print(f"\n{met} of {len(ratios)} met. The median ratio is {median(ratios):.2f}, the worst {max(ratios):.1f}.")
