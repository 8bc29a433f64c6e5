from argparse import ArgumentParser
from typing import Any

from league.management.base import LeagueCommand, add_pairs_argument
from league.queries.competitions import competition_named
from league.services.seasons import next_season


class Command(LeagueCommand):
    help = "Finishes a season, and opens its successor with the same settings."

    def add_arguments(self, parser: ArgumentParser) -> None:
        parser.add_argument("slug", help="the short name of the season to finish")
        parser.add_argument("new_slug", help="a short name for the new season")
        add_pairs_argument(parser, "--set", "KEY=VALUE", "a setting that differs in the new season")

    def handle(self, *args: Any, slug: str, new_slug: str, **options: Any) -> None:
        competition = competition_named(slug)
        self.catch_up(competition)
        self.catch_up(next_season(competition, new_slug, dict(options["set"]), None))
        self.stdout.write(f"{slug} is finished, and {new_slug} is open.")
