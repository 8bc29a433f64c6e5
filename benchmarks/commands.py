"""The time and peak memory of commands, each in a process of its own, start-up included."""

import os
import socket
import subprocess
import sys
from collections.abc import Sequence
from pathlib import Path
from time import perf_counter
from typing import NamedTuple

import httpx
from django.core.management import get_commands

from benchmarks.harness import HOME, duration, row, table
from benchmarks.sites import Site
from tests.support.processes import Machine

# A child would otherwise report the peak of the process that it was forked from.
WITH_PEAK = "from league.cli import main; main(); print(open('/proc/self/status').read(), file=open(%r, 'w'))"
ONE_RESULT = "winner,loser\nPlayer 1,Player 2\n"
SHEETS = {
    "bad.csv": "side_a,side_b,score_a,score_b\n"
    + "Player 1,Player 2,3,1\nPlayer 2,Player 1,3,2\nPlayer 1,Player 2,3,\n" * 1000,
    "games.csv": "game,winner,loser\n" + "Chess,Player 1,Player 2\nDarts,Player 2,Player 1\n" * 500,
    "games.pgn": '[White "Player 1"]\n[Black "Player 2"]\n[Result "1-0"]\n\n1. e4 e5 1-0\n\n' * 1000,
}
ONE_RATING = "name,rating\nNewcomer,1200\n"


class Command(NamedTuple):
    line: str
    on_large_site: bool = True


SLOW = [
    Command("verify {slug}"),
    Command("replay {slug}"),
    Command("export_matches {slug}"),
    Command("export_matches {slug} --with-forecasts"),
    Command("import_ratings {folder}/rating.csv --competition {slug}"),
    Command("export_matches {slug} --format json"),
    Command("tune {slug}"),
    Command("backup {folder}/{size}.backup"),
    Command("flush --no-input"),
    Command("restore {folder}/{size}.backup"),
]
QUICK = [
    Command("help"),
    Command("check"),
    Command("serve"),
    Command("worker"),
    Command("create_token organiser"),
    Command("reset_two_factor organiser"),
    Command("sendtestemail nobody@example.invalid"),
    Command("simulate_queue"),
    Command("standings {slug} --format csv"),
    Command("standings {slug} --format csv --at {half_way}"),
    Command("import_matches {folder}/result.csv --competition {slug}"),
    Command("import_matches {folder}/bad.csv --competition bad --create --bad-rows skip"),
    Command("import_matches {folder}/games.csv --competition games --competition-column game"),
    Command("import_matches {folder}/games.pgn --competition chess --create"),
    Command("connect_chat slack --workspace T1 --channel C1 --competition {slug}"),
    Command("next_season arena arena-2"),
    *(each._replace(on_large_site=False) for each in SLOW),
]
# All are timed, except one that waits for a password to be typed, one that every start runs, and one that
# rewrites the source.
COVERED = {"changepassword", "migrate", "update_translations", *(each.line.split()[0] for each in QUICK)}
assert {name for name, app in get_commands().items() if app == "league"} <= COVERED


def measure(site: Site, line: str) -> tuple[float, float]:
    """Its seconds, and its peak memory in MB if that is known."""
    site.enter()
    if line in ("serve", "worker"):
        return _seconds_to_start(line), 0
    status = Path(HOME, "status")
    arguments = [each.format(folder=HOME, size=site.matches, **site.values) for each in line.split()]
    started = perf_counter()
    done = subprocess.run(
        [sys.executable, "-c", WITH_PEAK % str(status), *arguments],
        env=os.environ | {"EMAIL_URL": "consolemail://"},
        stdout=subprocess.DEVNULL,
        stderr=subprocess.PIPE,
    )
    assert not done.returncode, done.stderr.decode()
    peak = int(status.read_text().split("VmHWM:")[1].split()[0]) * 1024
    return perf_counter() - started, peak / 1e6


def _seconds_to_start(command: str) -> float:
    """With a Redis that does not answer, so that none of the site's owed jobs is run."""
    with socket.socket() as closed:
        closed.bind(("127.0.0.1", 0))
        with Machine(Path(HOME), echo=False, REDIS_URL=f"redis://127.0.0.1:{closed.getsockname()[1]}") as machine:
            started = perf_counter()
            if command == "serve":
                httpx.get(f"{machine.serve().address}/healthz", timeout=60, trust_env=False).raise_for_status()
            else:
                machine.start(command).says("is running")
            return perf_counter() - started


def run(sites: Sequence[Site], title: str, commands: Sequence[Command], only: str) -> None:
    Path(HOME, "result.csv").write_text(ONE_RESULT)
    for name, text in SHEETS.items():
        Path(HOME, name).write_text(text)
    Path(HOME, "rating.csv").write_text(ONE_RATING)
    table(title, "Command", "Small", "Large", "Peak memory, large")
    small, large = sites
    for line, on_large_site in commands:
        if only in line:
            figures = [duration(measure(small, line)[0]), "under `slow`", ""]
            if on_large_site:
                seconds, peak = measure(large, line)
                figures[1:] = duration(seconds), f"{peak:.0f} MB" if peak else ""
            row(f"`{line.replace('{folder}/', '')}`", *figures)
