from argparse import ArgumentParser
from pathlib import Path
from typing import Any

from league.core.commands import LeagueCommand, add_pairs_argument, aligned
from league.core.queries.competitions import competition_named
from league.importing.rules.report import Choices
from league.importing.services.ratings import RatingSheet
from league.management.commands.import_matches import MAX_LISTED, add_file_arguments, read_file, similar_names_in


class Command(LeagueCommand):
    help = "Sets starting ratings from a sheet with the columns name and rating."

    def add_arguments(self, parser: ArgumentParser) -> None:
        add_file_arguments(parser, "CSV, TSV, xlsx, xls or ods")
        add_pairs_argument(parser, "--same", "SPELLING=NAME", "read one name in the file as another")

    def handle(self, *args: Any, file: Path, competition: str, dry_run: bool, **options: Any) -> None:
        choices = Choices(encoding=options["encoding"], worksheet=options["sheet"], same=dict(options["same"]))
        sheet = RatingSheet(competition_named(competition), read_file(file), choices)
        new = sheet.report.newcomers
        listed = [f"New names: {', '.join(new[:MAX_LISTED])}{', …' * (len(new) > MAX_LISTED)}"] * bool(new)
        for line in (*sheet.report.notes, *listed, *similar_names_in(sheet.report)):
            self.tell(line)
        counts = f"{len(sheet.ratings):,} (new names: {len(sheet.cast.newcomers):,})"
        if dry_run:
            self.tell(f"Dry run: nothing was stored. Starting ratings that would be set: {counts}.")
            self.stdout.write(aligned(["name", "rating"], [[name, rating] for name, rating, _is_new in sheet.lines]))
        else:
            sheet.store(None)
            self.catch_up(sheet.competition)
            self.stdout.write(f"Starting ratings set: {counts}.")
