import shutil
import sys
from argparse import ArgumentParser
from pathlib import Path
from tempfile import TemporaryFile
from typing import IO, Any

from django.conf import settings
from django.core.management import CommandError

from league.backups.services import restore_backup, silence_restored_site
from league.core.commands import LeagueCommand
from league.core.models import Competition
from league.core.services.recalculation import resume_recalculations


class Command(LeagueCommand):
    help = "Fills an empty site from a backup, made on either database by this release or an earlier one."

    def add_arguments(self, parser: ArgumentParser) -> None:
        parser.add_argument("file", help="a file from `backup` or from the admin; - for standard input")

    def handle(self, *args: Any, file: str, **options: Any) -> None:
        try:
            with (
                _copy_of_input() if file == "-" else Path(file).open("rb") as opened,
                self.progress("Restoring") as progress,
            ):
                header = restore_backup(opened, progress)
        except OSError as error:
            raise CommandError(f"Cannot read {file}: {error.strerror or 'it is not an ordinary file'}.") from None
        held, switched_off = silence_restored_site(header)
        self.tell(f"Restored the site as it was at {header.made_at:%Y-%m-%d %H:%M} UTC. Everyone must sign in again.")
        if header.time_zone != settings.TIME_ZONE:
            self.tell(f"It ran with TIME_ZONE={header.time_zone}, and this one has {settings.TIME_ZONE}.")
        if held:
            self.tell(
                f"Emails and webhook messages that were not yet sent ({held}) wait for you on the admin's home page."
            )
        if switched_off:
            self.tell(f"It ran at {header.site_url}, so its webhooks are off here, as are its chat channels.")
            self.tell("Switch them on if it has moved.")
        resume_recalculations()
        for competition in Competition.objects.exclude(owed=None):
            self.catch_up(competition)


def _copy_of_input() -> IO[bytes]:
    """A backup is read twice, which a pipe does not allow."""
    copy = TemporaryFile(dir=settings.HOME)  # noqa: SIM115
    shutil.copyfileobj(sys.stdin.buffer, copy)
    return copy
