from argparse import ArgumentParser
from pathlib import Path
from typing import Any

from django.core.management import CommandError
from django.template.defaultfilters import filesizeformat

from league.management.base import LeagueCommand
from league.services.backups import save_backup


class Command(LeagueCommand):
    help = "Writes the whole site to one file, while it runs. The file can be restored on SQLite or PostgreSQL."

    def add_arguments(self, parser: ArgumentParser) -> None:
        parser.add_argument("file", type=Path, help="where to write it; an earlier backup there is replaced")

    def handle(self, *args: Any, file: Path, **options: Any) -> None:
        try:
            with self.progress("Backing up") as progress:
                save_backup(file, progress)
        except OSError as error:
            raise CommandError(f"Cannot write {file}: {error.strerror}.") from None
        self.tell(f"Wrote {file} ({filesizeformat(file.stat().st_size)}). It holds private data, so keep it safe.")
