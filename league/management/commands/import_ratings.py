from argparse import ArgumentParser
from pathlib import Path
from typing import Any

from league.management.base import LeagueCommand
from league.management.files import add_file_arguments, read_file
from league.management.tables import aligned
from league.queries.competitions import competition_named
from league.rules.importing import Choices
from league.services.importing.ratings import RatingSheet


class Command(LeagueCommand):
    help = "Sets starting ratings from a sheet with the columns name and rating."

    def add_arguments(self, parser: ArgumentParser) -> None:
        add_file_arguments(parser, "CSV, TSV, xlsx, xls or ods")

    def handle(self, *args: Any, file: Path, competition: str, dry_run: bool, **options: Any) -> None:
        choices = Choices(encoding=options["encoding"], worksheet=options["sheet"])
        sheet = RatingSheet(competition_named(competition), read_file(file), choices)
        counts = f"{len(sheet.ratings):,} (new names: {len(sheet.cast.newcomers):,})"
        if dry_run:
            self.tell(f"Dry run: nothing was stored. Starting ratings that would be set: {counts}.")
            self.stdout.write(aligned(["name", "rating"], [list(each) for each in sheet.ratings.items()]))
        else:
            sheet.store(None)
            self.catch_up(sheet.competition)
            self.stdout.write(f"Starting ratings set: {counts}.")
