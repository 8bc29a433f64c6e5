import json
from argparse import ArgumentParser
from random import Random
from typing import Any

from league.core.commands import LeagueCommand, add_pairs_argument
from league.queues.rules import Queue
from league.queues.rules.simulation import invent_arrivals, simulate, summarise
from league.queues.rules.widening import PRESETS
from ratings.errors import Refused
from ratings.settings import Setting

ARRIVALS = Setting("--arrivals-per-minute", float, 60, low=0.01, high=100_000)
MINUTES = Setting("--minutes", float, 60, low=0.1, high=10_080)
MOST_PLAYERS = 1_000_000

LABELS = {
    "lobbies": "Lobbies",
    "matched": "Players matched",
    "still_waiting": "Still waiting at the end",
    "median_wait": "Median wait (s)",
    "p95_wait": "95% waited at most (s)",
    "longest_wait": "Longest wait (s)",
    "mean_team_gap": "Mean gap between teams",
    "snake_team_gap": "The same by snake draft",
    "mean_rating_spread": "Mean rating spread in a lobby",
}


class Command(LeagueCommand):
    help = "Runs the real matcher on invented solo players, to compare presets. It reads and stores nothing."
    requires_system_checks = []

    def add_arguments(self, parser: ArgumentParser) -> None:
        parser.add_argument("--preset", choices=PRESETS, default="community", help="default: %(default)s")
        parser.add_argument("--team-size", type=int, default=5, metavar="N", help="default: %(default)s")
        for option in (ARRIVALS, MINUTES):
            parser.add_argument(option.name, default=option.default, metavar="N", help="default: %(default)s")
        parser.add_argument("--seed", type=int, default=1, metavar="N", help="the same seed gives the same arrivals")
        parser.add_argument("--format", choices=("table", "json"), default="table")
        add_pairs_argument(parser, "--set", "KEY=VALUE", "a queue setting; may be repeated")

    def handle(self, *args: Any, **options: Any) -> None:
        queue = Queue.from_preset(options["preset"], options["team_size"], dict(options["set"]))
        per_minute = float(ARRIVALS.clean(options["arrivals_per_minute"]))
        minutes = float(MINUTES.clean(options["minutes"]))
        if per_minute * minutes > MOST_PLAYERS:
            raise Refused(f"A simulation can have at most {MOST_PLAYERS:,} players. Try fewer minutes.")
        with self.progress("Simulating") as advance:
            figures = summarise(simulate(queue, invent_arrivals(per_minute, Random(options["seed"])), minutes, advance))
        if options["format"] == "json":
            self.stdout.write(json.dumps(figures, indent=2))
            return
        for name, value in figures.items():
            self.stdout.write(f"{LABELS[name]:<30}{'–' if value is None else f'{value:,}':>10}")
