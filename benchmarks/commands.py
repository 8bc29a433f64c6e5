"""The time and peak memory of commands, each in a process of its own, start-up included."""

import subprocess
import sys
from collections.abc import Sequence
from pathlib import Path
from time import perf_counter

from benchmarks.harness import HOME, duration, row, table
from benchmarks.sites import Site

# A child would otherwise report the peak of the process that it was forked from.
WITH_PEAK = "from league.cli import main; main(); print(open('/proc/self/status').read(), file=open(%r, 'w'))"
ONE_RESULT = "winner,loser\nPlayer 1,Player 2\n"
ONE_RATING = "name,rating\nNewcomer,1200\n"

QUICK = [
    "create_token organiser",
    "standings {slug} --format csv",
    "standings {slug} --format csv --at {half_way}",
    "import_matches {folder}/result.csv --competition {slug}",
    "next_season arena arena-2",
]
SLOW = [
    "verify {slug}",
    "export_matches {slug}",
    "import_ratings {folder}/rating.csv --competition {slug}",
    "export_matches {slug} --format json",
    "tune {slug}",
    "backup {folder}/{size}.backup",
    "flush --no-input",
    "restore {folder}/{size}.backup",
]


def measure(site: Site, command: str) -> tuple[float, float]:
    """In seconds and MB."""
    site.enter()
    status = Path(HOME, "status")
    arguments = [each.format(folder=HOME, size=site.matches, **site.values) for each in command.split()]
    started = perf_counter()
    done = subprocess.run(
        [sys.executable, "-c", WITH_PEAK % str(status), *arguments], stdout=subprocess.DEVNULL, stderr=subprocess.PIPE
    )
    assert not done.returncode, done.stderr.decode()
    return perf_counter() - started, int(status.read_text().split("VmHWM:")[1].split()[0]) * 1024 / 1e6


def run(sites: Sequence[Site], title: str, commands: Sequence[str], only: str) -> None:
    Path(HOME, "result.csv").write_text(ONE_RESULT)
    Path(HOME, "rating.csv").write_text(ONE_RATING)
    table(title, "Command", "Small", "Large", "Peak memory, large")
    for command in commands:
        if only in command:
            (small, _), (large, peak) = (measure(site, command) for site in sites)
            row(f"`{command.replace('{folder}/', '')}`", duration(small), duration(large), f"{peak:.0f} MB")
