import csv
import json
from argparse import ArgumentParser, ArgumentTypeError
from datetime import date
from typing import Any

from league.core.commands import LeagueCommand, aligned
from league.core.queries.competitions import competition_named
from league.core.queries.standings import columns_of, standings_of, standings_on
from league.infra.db.reads import snapshot
from league.infra.text import guard_formula


def day(text: str) -> date:
    try:
        return date.fromisoformat(text)
    except ValueError:
        raise ArgumentTypeError(f"write a date such as 2024-01-31, not “{text}”") from None


class Command(LeagueCommand):
    help = "Prints everyone who has played in a competition, best first."

    def add_arguments(self, parser: ArgumentParser) -> None:
        parser.add_argument("slug", help="the competition's short name")
        parser.add_argument("--format", choices=["table", "csv", "json"], default="table")
        parser.add_argument("--at", type=day, metavar="DATE", help="as they stood at the end of this day")

    def handle(self, *args: Any, slug: str, format: str, at: date | None, **options: Any) -> None:
        competition = competition_named(slug)
        self.catch_up(competition)
        with snapshot():
            competition.refresh_from_db()
            items = [row.facts() for row in (standings_on(competition, at) if at else standings_of(competition))]
        columns = list(columns_of(competition))
        if format == "json":
            self.stdout.write(json.dumps(items, ensure_ascii=False, indent=2))
        elif format == "csv":
            rows = [
                [guard_formula(cell) if isinstance(cell, str) else cell for cell in item.values()] for item in items
            ]
            csv.writer(self.stdout, lineterminator="\n").writerows([columns, *rows])
        else:
            self.stdout.write(aligned(columns, [list(item.values()) for item in items]))
