import sys
from argparse import ArgumentParser
from io import TextIOWrapper
from typing import Any

from league.core.commands import LeagueCommand
from league.core.models import Competition
from league.core.queries.competitions import competition_named
from league.core.queries.links import hidden_count
from league.importing.queries.exports import csv_export, exported_sources, json_export
from league.tournaments.queries.trf import trf_export
from ratings.errors import Refused


class Command(LeagueCommand):
    help = "Prints a competition's results as CSV, or the whole competition as JSON. import_matches reads both."

    def add_arguments(self, parser: ArgumentParser) -> None:
        parser.add_argument("slug", help="the competition's short name")
        parser.add_argument(
            "--format", choices=["csv", "json", "trf"], default="csv", help="trf is for chess tournaments"
        )
        parser.add_argument(
            "--with-forecasts", action="store_true", help="add chance_a: side A's expected score before the match"
        )

    def handle(self, *args: Any, slug: str, format: str, with_forecasts: bool, **options: Any) -> None:
        competition = competition_named(slug)
        if with_forecasts:
            if format != "csv":
                raise Refused(f"--with-forecasts adds a column to CSV, so it cannot go with --format {format}.")
            self.catch_up(competition)
        if isinstance(sys.stdout, TextIOWrapper):
            # A file is UTF-8 whatever the terminal is.
            sys.stdout.reconfigure(encoding="utf-8", newline="")
        if format == "trf":
            self.stdout.write(trf_export(competition), ending="")
            return
        left_out: list[str] = []
        sources = exported_sources(competition, Competition.objects.all())
        for piece in (
            json_export(competition, sources) if format == "json" else csv_export(competition, left_out, with_forecasts)
        ):
            self.stdout.write(piece, ending="")
        if hidden := hidden_count(competition, sources):
            self.tell(f"This leaves out matches of private competitions that count for the ladder: {hidden:,}.")
        if competition.counts_for_id:
            self.tell("This does not say which ladder the competition counts for, so a copy will count for none.")
        if left_out:
            self.tell(f"CSV cannot hold everything. It leaves out: {'; '.join(left_out)}. --format json holds it all.")
