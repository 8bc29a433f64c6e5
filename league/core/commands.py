"""What all commands share: a user's mistake is a plain message, and long work shows its progress."""

import re
import sys
from argparse import ArgumentParser, ArgumentTypeError
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from typing import Any

from django.core.management import BaseCommand, CommandError
from rich.cells import cell_len

from league.core.models import Competition
from league.core.services import recalculation
from league.infra.batches import Progress
from ratings.errors import Refused

# What a terminal would obey rather than show: control codes, and changes of writing direction.
UNPRINTABLE = re.compile(r"[\x00-\x1f\x7f-\x9f\u202a-\u202e\u2066-\u2069]")


class LeagueCommand(BaseCommand):
    # Django's system checks load every page and form, so only long-running commands run them.
    requires_system_checks: Any = []

    def execute(self, *args: Any, **options: Any) -> Any:
        try:
            return super().execute(*args, **options)
        except Refused as refusal:
            raise CommandError(refusal) from None
        except UnicodeEncodeError as error:
            raise CommandError(
                f"{error.object[error.start : error.end]!a} cannot be written in {error.encoding}."
            ) from None

    def tell(self, message: str) -> None:
        """Write a message to standard error, which leaves standard output for results."""
        self.stderr.write(message, style_func=str)

    @contextmanager
    def progress(self, description: str) -> Iterator[Progress]:
        if not sys.stderr.isatty():
            yield lambda fraction: None
            return
        from rich import console, markup, progress

        with progress.Progress(console=console.Console(stderr=True), transient=True) as bar:
            task = bar.add_task(markup.escape(description), total=1)
            yield lambda fraction: bar.update(task, completed=fraction)

    def catch_up(self, competition: Competition) -> None:
        with self.progress(f"Recalculating {competition.slug}") as progress:
            recalculation.catch_up(competition, progress)


def matches_in(competition: Competition) -> str:
    return f"{competition.match_count:,} {'match' if competition.match_count == 1 else 'matches'}"


def add_pairs_argument(parser: ArgumentParser, flag: str, metavar: str, help: str) -> None:
    """A repeatable `--flag KEY=VALUE`, gathered as a list of pairs."""

    def pair(text: str) -> tuple[str, str]:
        key, equals, value = text.partition("=")
        if not equals:
            raise ArgumentTypeError(f"write {metavar}, not “{text}”")
        return key.strip(), value.strip()

    parser.add_argument(flag, type=pair, action="append", default=[], metavar=metavar, help=help)


def aligned(headings: Sequence[str], rows: Sequence[Sequence[object]]) -> str:
    """Text goes to the left of its column, and numbers to the right."""
    columns = []
    for heading, *values in zip(headings, *rows, strict=True):
        cells = [UNPRINTABLE.sub("?", "" if value is None else str(value)) for value in (heading, *values)]
        width = max(map(cell_len, cells))
        justify = str.ljust if any(isinstance(value, str) for value in values) else str.rjust
        columns.append([justify(cell, width + len(cell) - cell_len(cell)) for cell in cells])
    return "\n".join("  ".join(line).rstrip() for line in zip(*columns, strict=True))
