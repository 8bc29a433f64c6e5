import sys
from argparse import ArgumentParser
from io import TextIOWrapper
from typing import Any

from league.core.commands import LeagueCommand
from league.core.queries.competitions import competition_named
from league.importing.queries.exports import csv_export, json_export


class Command(LeagueCommand):
    help = "Prints a competition's results as CSV, or the whole competition as JSON. import_matches reads both."

    def add_arguments(self, parser: ArgumentParser) -> None:
        parser.add_argument("slug", help="the competition's short name")
        parser.add_argument("--format", choices=["csv", "json"], default="csv")

    def handle(self, *args: Any, slug: str, format: str, **options: Any) -> None:
        competition = competition_named(slug)
        if isinstance(sys.stdout, TextIOWrapper):
            # A file is UTF-8 whatever the terminal is.
            sys.stdout.reconfigure(encoding="utf-8", newline="")
        left_out: list[str] = []
        for piece in json_export(competition) if format == "json" else csv_export(competition, left_out):
            self.stdout.write(piece, ending="")
        if left_out:
            self.tell(f"CSV cannot hold everything. It leaves out: {'; '.join(left_out)}. --format json holds it all.")
