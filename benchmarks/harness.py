"""What the benchmarks share: a throwaway site, generated seasons, and timing.

Importing this sets Django up on an empty database: SQLite in a temporary folder or, with DATABASE_URL, a PostgreSQL
database that is created beside the one named and dropped at exit.
"""

# ruff: noqa: E402
import atexit
import os
import shutil
import statistics
import tempfile
import time
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager, redirect_stdout
from datetime import timedelta
from io import StringIO
from itertools import accumulate
from random import Random
from urllib.parse import urlsplit

import django

ENVIRONMENT = dict(os.environ)
"""As it was, for running a benchmark that makes its own site."""

os.environ["LADDERHOUSE_HOME"] = HOME = tempfile.mkdtemp(prefix="ladderhouse-benchmark-")
os.environ["DJANGO_SETTINGS_MODULE"] = "league.settings"
os.environ.pop("REDIS_URL", None)
atexit.register(shutil.rmtree, HOME, ignore_errors=True)
django.setup()

from django.core.management import call_command
from django.db import connection
from django.utils import timezone

from league.core.models import Competition
from league.core.services.history import BulkMatch, store_matches
from league.core.services.locks import locked
from league.core.services.players import find_or_create_players
from league.core.services.recalculation import catch_up
from league.core.services.seasons import start_competition
from ratings.events import Side

SMALL = (1_000, 100)
LARGE = (1_000_000, 20_000)
"""Matches and players."""

if connection.vendor == "postgresql":
    named = connection.settings_dict["NAME"]
    connection.settings_dict["TEST"]["NAME"] = f"{named}_benchmark_{os.getpid()}"
    with redirect_stdout(StringIO()):
        os.environ["PGDATABASE"] = connection.creation.create_test_db(verbosity=0, serialize=False)
    os.environ["DATABASE_URL"] = os.environ["DATABASE_URL"].replace(f"/{named}", f"/{os.environ['PGDATABASE']}")
    atexit.register(connection.creation.destroy_test_db, named, verbosity=0)
else:
    call_command("migrate", verbosity=0)


@contextmanager
def empty_database(suffix: str) -> Iterator[str]:
    """Each commit makes its own tables."""
    if connection.vendor != "postgresql":
        yield ""
        return
    name = f"{connection.settings_dict['NAME']}_{suffix}"
    with connection.cursor() as cursor:
        cursor.execute(f'CREATE DATABASE "{name}"')
        try:
            address = ENVIRONMENT["DATABASE_URL"]
            yield address.replace(urlsplit(address).path, f"/{name}")
        finally:
            cursor.execute(f'DROP DATABASE "{name}" WITH (FORCE)')


def generate(slug: str, matches: int, players: int, seed: int = 1, **options: str) -> Competition:
    season = start_competition(slug, {"visibility": "public", "entrants": "players", **options}, None)
    roster = find_or_create_players(f"{slug} player {n}" for n in range(players))
    play_a_year(season, matches, [each.pk for each in roster.values()], Random(seed))
    return season


def play_a_year(season: Competition, matches: int, ids: Sequence[int], random: Random) -> None:
    """It ends now. 1v1, 2v2 and 5v5 are equally common, and the first two players are in one match of twenty each."""
    weights = [random.lognormvariate(0, 0.7) for _ in ids]
    weights[:2] = [sum(weights) / 100] * 2
    keenness = list(accumulate(weights))
    gap, outcome = timedelta(days=365) / matches, season.ruleset.outcomes[0].id
    start = timezone.now() - gap * matches

    def match(number: int) -> BulkMatch:
        size, lobby = random.choice((1, 2, 5)), {}
        while len(lobby) < 2 * size:
            lobby |= dict.fromkeys(random.choices(ids, cum_weights=keenness, k=2 * size - len(lobby)))
        lineup = tuple(lobby)
        sides = [Side(lineup[:size], 1, 11), Side(lineup[size:], 2, random.randrange(10))]
        return BulkMatch(start + gap * number, sides[:: random.choice((1, -1))], outcome)

    for first in range(0, matches, 100_000):
        with locked(season):
            store_matches(season, [match(n) for n in range(first, min(first + 100_000, matches))], "Generated")
    catch_up(season)


def timed(work: Callable[[], object], runs: int = 5, prepare: Callable[[], object] = lambda: None) -> float:
    """The median time of `work` in seconds. `prepare` runs before each go, off the clock."""
    times = []
    for _ in range(runs):
        prepare()
        started = time.perf_counter()
        work()
        times.append(time.perf_counter() - started)
    return statistics.median(times)


def report(what: str, ratio: float, *, at_least: float = 0, at_most: float = float("inf"), detail: str = "") -> None:
    target = f"≥ {at_least:g}" if at_least else f"≤ {at_most:g}"
    verdict = "met" if at_least <= ratio <= at_most else "MISSED"
    row(what, f"{ratio:.3g}", target, verdict, detail)


def table(title: str, *columns: str) -> None:
    """Start a Markdown table, by default of the rows that `report` prints."""
    columns = columns or ("Work", "Figure", "Target", "Verdict", "Detail")
    print(f"\n### {title}\n")
    row(*columns)
    print("|---" * len(columns) + "|")


def reprint(title: str, lines: Sequence[str]) -> None:
    """Another benchmark's output: its reports as a table, and the rest as it is."""
    reports, others = ([line for line in lines if line.startswith("|") is wanted] for wanted in (True, False))
    if reports:
        table(title)
        print(*reports, sep="\n", flush=True)
    if others:
        print("" if reports else f"\n### {title}\n", "```", *others, "```", sep="\n", flush=True)


def row(*cells: object) -> None:
    print(f"| {' | '.join(map(str, cells))} |", flush=True)


def duration(seconds: float) -> str:
    return f"{seconds:.1f} s" if seconds >= 1 else f"{seconds * 1000:.3g} ms"
