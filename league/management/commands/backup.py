import sys
from argparse import ArgumentParser
from pathlib import Path
from typing import Any

from django.core.management import CommandError
from django.template.defaultfilters import filesizeformat

from league.backups.services import save_backup, write_backup
from league.core.commands import LeagueCommand
from league.infra.db.diagnosis import find_damage


class Command(LeagueCommand):
    help = "Writes the whole site to one file, while it runs. The file can be restored on SQLite or PostgreSQL."

    def add_arguments(self, parser: ArgumentParser) -> None:
        parser.add_argument("file", help="where to write it, replacing an earlier backup; - for standard output")

    def handle(self, *args: Any, file: str, **options: Any) -> None:
        damage = find_damage()
        if damage and file != "-" and Path(file).exists():
            advice = f"{file} was left alone. Name a new file to save what can still be read."
            raise CommandError(f"The database is damaged: {damage}\n{advice}")
        try:
            if file == "-":
                self.print_backup()
            else:
                self.save(Path(file))
        except OSError as error:
            raise CommandError(f"Cannot write {file}: {error.strerror}.") from None
        if damage:
            advice = "This backup holds what could be read, and may lack something. Keep the earlier ones."
            raise CommandError(f"The database is damaged: {damage}\n{advice}")

    def print_backup(self) -> None:
        if sys.stdout.isatty():
            raise CommandError("A backup is not text. Send it to a file or a pipe.")
        # The progress bar stands in for standard output while it shows.
        output = sys.stdout.buffer
        with self.progress("Backing up") as progress:
            write_backup(output, progress)
        output.flush()

    def save(self, path: Path) -> None:
        with self.progress("Backing up") as progress:
            save_backup(path, progress)
        self.tell(f"Wrote {path} ({filesizeformat(path.stat().st_size)}). It holds private data, so keep it safe.")
