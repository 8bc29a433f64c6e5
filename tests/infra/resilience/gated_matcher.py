"""One round of the matcher, which stops with its lobbies written and not committed, and says so."""

# ruff: noqa: E402
import os
import sys
import time
from pathlib import Path

sys.path.insert(0, str(Path(__file__).parents[3]))
os.environ["DJANGO_SETTINGS_MODULE"] = "league.settings"

import django

django.setup()

from league.queues.services import passes, timers

store_lobbies = passes.store_lobbies


def store_and_hang(*args):
    print(f"Holding {len(store_lobbies(*args))} lobbies", flush=True)
    time.sleep(3600)


passes.store_lobbies = store_and_hang
timers.run_queues()
