"""The time and memory that backing up, restoring and tuning take, each in a process of its own.

python -m benchmarks.backups [MATCHES]
"""

import os
import sys
import time
from pathlib import Path

from django.core.management import call_command
from django.db import connection

from benchmarks.harness import HOME, LARGE, generate

# A child would otherwise report the peak of the process that it was forked from.
WITH_PEAK = "from league.cli import main; main(); print(open('/proc/self/status').read(), file=open(%r, 'w'))"


def measure(*arguments: str) -> None:
    status, started = Path(HOME, "status"), time.perf_counter()
    child = os.posix_spawn(sys.executable, [sys.executable, "-c", WITH_PEAK % str(status), *arguments], os.environ)
    _pid, code, usage = os.wait4(child, 0)
    assert not code
    peak = int(status.read_text().split("VmHWM:")[1].split()[0]) / 1024
    seconds, busy = time.perf_counter() - started, usage.ru_utime + usage.ru_stime
    print(
        f"{connection.vendor:<10} {arguments[0]:<8} {seconds:6.1f} s ({busy:.1f} s of CPU) {peak:5.0f} MB", flush=True
    )


def main(matches: int) -> None:
    generate("large", matches, LARGE[1])
    file = str(Path(HOME, "site.backup"))
    measure("backup", file)
    call_command("flush", interactive=False)
    measure("restore", file)
    measure("tune", "large")


if __name__ == "__main__":
    main(int(sys.argv[1]) if sys.argv[1:] else LARGE[0])
