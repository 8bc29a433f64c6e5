"""Large imports and restores, beside the released version: python -m benchmarks.importing

It uses SQLite or, with DATABASE_URL, throwaway PostgreSQL databases beside the one named. Only Linux gives the figures.
"""

import argparse
import os
import subprocess
import time
from collections.abc import Callable, Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager
from datetime import datetime, timedelta
from functools import partial
from itertools import count
from pathlib import Path
from random import Random
from threading import Event
from typing import NamedTuple

from benchmarks import harness

# isort: split
from django.db import connection

from benchmarks.serving import RELEASED, Server

FOLDER = Path(harness.HOME)
ROWS_PER_PLAYER = 50
MISTAKES = ("score", "date", "name")
OWNER = "from django.contrib.auth.models import User; User.objects.create_superuser('owner')"
UNDO = """
from league.core.services.recalculation import catch_up
from league.importing.models import Import, Undoing
from league.importing.services.undo import begin_undoing
import time

record = Import.objects.latest("pk")
begin_undoing(record, None)
while Undoing.objects.unfinished().exists():
    time.sleep(0.2)
catch_up(record.competition)
while record.competition.events.exclude(status="final").exists():
    time.sleep(1)
"""
_numbers = count()


class Cost(NamedTuple):
    seconds: float
    cpu_seconds: float
    megabytes: float

    def __str__(self) -> str:
        return f"{self.seconds:.1f} s, {self.cpu_seconds:.1f} s of CPU, {self.megabytes:.0f} MB"


def write_sheet(rows: int, *, seed: int = 1, mistake: str = "") -> Path:
    """Singles and doubles over a year. With a `mistake`, every row but the first few has one in that column."""
    random, path = Random(seed), FOLDER / f"sheet-{next(_numbers)}.csv"
    names = [f"Player {number}" for number in range(max(rows // ROWS_PER_PLAYER, 4))]
    start, gap = datetime.now() - timedelta(days=367), timedelta(days=365) / rows  # noqa: DTZ005
    with path.open("w") as file:
        file.write("played_at,side_a,side_b,score_a,score_b\n")
        for row in range(rows):
            size = random.choice((1, 1, 2))
            lineup, scores = random.sample(names, 2 * size), [11, random.randrange(10)][:: random.choice((1, -1))]
            cells = [f"{start + gap * row:%Y-%m-%d %H:%M:%S}", "+".join(lineup[:size]), "+".join(lineup[size:])]
            if mistake and row > 1000:
                cells[0] += " or so" * (mistake == "date")
                cells[2] = cells[1] if mistake == "name" else cells[2]
                scores[0] = "x" if mistake == "score" else scores[0]
            print(*cells, *scores, sep=",", file=file)
    return path


@contextmanager
def new_site(commit: str | None) -> Iterator[Server]:
    if connection.vendor == "sqlite":
        environment, name = {}, ""
    else:
        name = f"{os.environ['PGDATABASE']}_{next(_numbers)}"
        environment = {"DATABASE_URL": os.environ["DATABASE_URL"].replace(os.environ["PGDATABASE"], name)}
        connection.cursor().execute(f"CREATE DATABASE {name}")
    try:
        server = Server(commit=commit, **environment)
        server.manage("migrate")
        yield server
    finally:
        if name:
            connection.cursor().execute(f"DROP DATABASE {name} WITH (FORCE)")


def cost_of(server: Server, *arguments: object, succeeds: bool = True) -> Cost:
    started, log = time.perf_counter(), FOLDER / "command.log"
    with log.open("w") as file:
        command = [*server.machine.program, *map(str, arguments)]
        process = subprocess.Popen(command, env=server.machine.environment, stdout=file, stderr=file)
        _pid, status, usage = os.wait4(process.pid, 0)
        process.returncode = status
    assert (status == 0) == succeeds, log.read_text()
    return Cost(time.perf_counter() - started, usage.ru_utime + usage.ru_stime, usage.ru_maxrss / 1024)


def importing(sheet: Path, slug: str = "big") -> tuple[object, ...]:
    return "import_matches", sheet, "--competition", slug, "--create", "--set", "visibility=public"


def compare(what: str, before: Cost, now: Cost) -> None:
    detail = f"{now}. {RELEASED}: {before}"
    harness.report(f"{what}: × as fast as {RELEASED}", before.seconds / now.seconds, at_least=2, detail=detail)


def time_commands(rows: int) -> None:
    sheet, imports, restores = write_sheet(rows), [], []
    for commit in RELEASED, None:
        backup = FOLDER / f"{commit}.backup"
        with new_site(commit) as server:
            imports.append(cost_of(server, *importing(sheet)))
            server.manage("backup", backup)
        with new_site(commit) as server:
            restores.append(cost_of(server, "restore", backup))
    compare(f"Importing {rows:,} rows", *imports)
    harness.report(f"Importing {rows:,} rows: GB", imports[1].megabytes / 1000, at_most=0.5)
    compare(f"Restoring {rows:,} matches", *restores)


def time_refusals(rows: int) -> None:
    with new_site(RELEASED) as released, new_site(None) as server:
        good = cost_of(server, *importing(write_sheet(rows), "good"))
        for mistake in MISTAKES:
            sheet = write_sheet(rows, mistake=mistake)
            before, now = (cost_of(each, *importing(sheet), succeeds=False) for each in (released, server))
            what, detail = f"Refusing {rows:,} rows with a bad {mistake}", f"{now}. {RELEASED}: {before}"
            harness.report(f"{what}: × importing good ones", now.seconds / good.seconds, at_most=1, detail=detail)


def longest_waits(server: Server, token: str, slug: str, work: Callable[[], object]) -> list[float]:
    """Of results that are recorded in that ladder during the work, and of reads."""
    is_over = Event()

    def longest(method: str, path: str, data: object = None) -> float:
        waits = []
        while not is_over.wait(0.1):
            with server.client(token=token) as client:
                started = time.perf_counter()
                answer = client.request(method, path, data=data)
            waits.append(time.perf_counter() - started)
            assert answer.status < 300, answer.text
        return max(waits)

    result = {"sides": [{"players": ["Player 0"], "score": 11}, {"players": ["Player 1"], "score": 5}]}
    with ThreadPoolExecutor() as pool:
        calls = ("POST", f"/api/v1/competitions/{slug}/matches", result), ("GET", f"/api/v1/competitions/{slug}")
        waits = [pool.submit(longest, *call) for call in calls]
        try:
            work()
        finally:
            is_over.set()
        return [each.result() for each in waits]


def time_waits(rows: int) -> None:
    small, first, second = write_sheet(200), write_sheet(rows, seed=2), write_sheet(rows, seed=3)
    works = {
        "into a new ladder": importing(first),
        "into the ladder in use": (*importing(second, "used"), "--changed-rows", "keep"),
    }
    waits = {}
    for commit in RELEASED, None:
        with new_site(commit) as server:
            server.manage(*importing(small, "used"))
            server.python(OWNER)
            token = server.manage("create_token", "owner").split()[-1]
            with server:
                for name, command in works.items():
                    waits[commit, name] = longest_waits(server, token, "used", partial(cost_of, server, *command))
                if commit is None:
                    undoing = longest_waits(server, token, "used", partial(cost_of, server, "shell", "-c", UNDO))
    for name in works:
        for index, kind in enumerate(("write", "read")):
            what, detail = f"Longest {kind} while importing {rows:,} rows {name}", waits[RELEASED, name][index]
            harness.report(f"{what}: s", waits[None, name][index], at_most=1, detail=f"{RELEASED}: {detail:.2f} s")
    harness.report("Longest write while that import is undone: s", undoing[0], at_most=1)


PARTS = {"commands": (time_commands, 1), "refusals": (time_refusals, 0.2), "waits": (time_waits, 0.6)}

if __name__ == "__main__":
    parser = argparse.ArgumentParser("python -m benchmarks.importing", description=__doc__)
    parser.add_argument("--rows", type=int, default=1_000_000, help="refusals take 20%% of this, and waits 60%%")
    parser.add_argument("--parts", nargs="+", choices=PARTS, default=PARTS)
    arguments = parser.parse_args()
    for part in arguments.parts:
        run, share = PARTS[part]
        run(int(arguments.rows * share))
