from argparse import ArgumentParser
from typing import Any

from django.core.management import CommandError

from league.core.commands import LeagueCommand, matches_in
from league.core.models import Competition
from league.core.queries.competitions import competition_named
from league.core.queries.links import SeasonIds
from league.core.queries.verification import first_difference
from league.infra.db.diagnosis import Outage, advice_on, find_damage


class Command(LeagueCommand):
    help = "Recomputes without writing, and names the first difference from the stored numbers."

    def add_arguments(self, parser: ArgumentParser) -> None:
        parser.add_argument("slug", nargs="?", help="a competition's short name; all of them by default")

    def handle(self, *args: Any, slug: str | None, **options: Any) -> None:
        if damage := find_damage():
            raise CommandError(f"The database is damaged: {damage}\n{advice_on(Outage.DAMAGED)}")
        opened = Competition.objects.exclude(status=Competition.Status.DRAFT).order_by("pk")
        competitions = list(opened) if slug is None else [competition_named(slug)]
        if slug and not competitions[0].is_rated:
            competitions += opened.filter(pk__in=SeasonIds.of(competitions[0]).holding)
        if not competitions:
            self.tell("There are no competitions to verify.")
        wrong = []
        for competition in competitions:
            with self.progress(f"Verifying {competition.slug}") as progress:
                difference = first_difference(competition, progress)
            self.stdout.write(f"{competition.slug}: {difference or f'correct, {matches_in(competition)}.'}")
            if difference:
                wrong.append(competition.slug)
        if wrong:
            raise CommandError(f"Could not confirm {', '.join(wrong)}. `replay` recomputes an open season.")
