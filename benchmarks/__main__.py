"""Time everything on a small site and a large one, and print the tables of docs/speed.md.

It uses SQLite or, with DATABASE_URL, throwaway PostgreSQL databases beside the one named.
"""

import argparse
import secrets
import subprocess
import sys
from pathlib import Path
from time import perf_counter

# In the order in which they run. Those before `history` leave the sites as they found them.
ON_BOTH_SITES = ("pages", "actions", "jobs", "history", "commands", "slow")
# A title, and the module to run with its arguments.
ON_THEIR_OWN = {
    "replay": ("Replaying and importing the sheet", "replay"),
    "backdating": ("Backdating without a pause", "backdating"),
    "load": ("Standings under load", "load --seconds 1"),
    "private-load": ("A private competition's standings under load", "load --seconds 1 --private"),
    "matcher": ("Matchmaking", "matcher"),
    "crowd": ("A crowd on a queue's page", "crowd"),
    "requests": ("Results and pages over HTTP", "requests"),
    "importing": ("Large imports and restores", "importing"),
    "draws": ("Draws", "draws"),
    "challenges": ("Challenge ladders", "challenges"),
    "timetables": ("Timetables", "timetables"),
    "sign-ups": ("Sign-ups", "sign_ups"),
    "arrangements": ("My matches and reminders", "arrangements"),
    "chat-platforms": ("Requests from Slack and Discord", "chat_platforms"),
    "forecasts": ("Forecasts", "forecasts"),
}
PARTS = (*ON_BOTH_SITES, *ON_THEIR_OWN)


def parse() -> argparse.Namespace:
    parser = argparse.ArgumentParser("python -m benchmarks", description=__doc__)
    add = parser.add_argument
    add("sheet", nargs="?", type=Path, help="results with date, home_team, away_team, home_score and away_score")
    add("--parts", nargs="+", choices=PARTS, default=set(PARTS) - {"slow"}, help="by default, all but slow")
    add("--matches", type=int, default=1_000_000, help="on the large site")
    add("--seed", type=int, default=secrets.randbelow(10**6), help="by default, a new one")
    add("--keep", type=Path, metavar="FOLDER", help="keep the sites, and reuse those kept with this size and seed")
    add("--only", default="", metavar="TEXT", help="only the addresses, actions and commands that contain this")
    add("--stale", action="store_true", help="leave PostgreSQL with only the statistics that Ladderhouse asks for")
    add("--every-row", action="store_true", help="a row for every address, not only the hardest and the misses")
    arguments = parser.parse_args()
    if arguments.sheet and not arguments.sheet.is_file():
        parser.error(f"there is no file {arguments.sheet}")
    if arguments.matches < 1000:
        parser.error("the large site needs at least 1,000 matches")
    return arguments


def compare_sites(arguments: argparse.Namespace) -> None:
    from benchmarks import actions, commands, harness, history, jobs, pages
    from benchmarks.sites import Site

    started, only = perf_counter(), arguments.only
    sizes = harness.SMALL, (arguments.matches, harness.LARGE[1])
    sites = [Site(*size, arguments.seed, arguments.keep) for size in sizes]
    for site in () if arguments.stale else sites:
        site.settle()
    print(f"Seed {arguments.seed}, {arguments.matches:,} matches. Setting up took {perf_counter() - started:.0f} s.")
    parts = {
        "pages": lambda: pages.run(sites, only, every_row=arguments.every_row),
        "actions": lambda: actions.run(sites, only),
        "jobs": lambda: jobs.run(sites),
        "history": lambda: history.run(sites, arguments.sheet),
        "commands": lambda: commands.run(sites, "Commands", commands.QUICK, only),
        "slow": lambda: commands.run(sites, "Slow commands", commands.SLOW, only),
    }
    for name in ON_BOTH_SITES:
        if name in arguments.parts:
            parts[name]()


def main(arguments: argparse.Namespace) -> None:
    # Importing the harness makes a database, which --help does not need.
    from benchmarks import harness

    started = perf_counter()
    print(f"## {harness.connection.display_name}\n", flush=True)
    if set(arguments.parts) & set(ON_BOTH_SITES):
        compare_sites(arguments)
    for name, (title, command) in ON_THEIR_OWN.items():
        if name in arguments.parts and (arguments.sheet or name != "replay"):
            module, *options = command.split() + ([arguments.sheet] if name == "replay" else [])
            run = [sys.executable, "-m", f"benchmarks.{module}", *options]
            output = subprocess.check_output(run, env=harness.ENVIRONMENT, text=True).splitlines()
            harness.reprint(title, output)
    print(f"\nThe run took {perf_counter() - started:.0f} s.")


if __name__ == "__main__":
    main(parse())
