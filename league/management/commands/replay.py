from argparse import ArgumentParser
from typing import Any

from league.core.commands import LeagueCommand, matches_in
from league.core.queries.competitions import competition_named
from league.core.services.recalculation import request_replay


class Command(LeagueCommand):
    help = "Recomputes a whole season from its history."

    def add_arguments(self, parser: ArgumentParser) -> None:
        parser.add_argument("slug", help="the competition's short name")

    def handle(self, *args: Any, slug: str, **options: Any) -> None:
        competition = competition_named(slug)
        request_replay(competition, None)
        self.catch_up(competition)
        self.stdout.write(f"Replayed {slug}: {matches_in(competition)}.")
