"""What all commands share: a user's mistake is a plain message, and long work shows its progress."""

from argparse import ArgumentParser, ArgumentTypeError
from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any

from django.core.management import BaseCommand, CommandError
from rich.console import Console
from rich.markup import escape
from rich.progress import Progress as Bar

from league.queries.cascade import Progress
from ratings.errors import Refused


class LeagueCommand(BaseCommand):
    def execute(self, *args: Any, **options: Any) -> Any:
        try:
            return super().execute(*args, **options)
        except Refused as refusal:
            raise CommandError(refusal) from None

    def tell(self, message: str) -> None:
        """Standard output is for results alone."""
        self.stderr.write(message, style_func=str)

    @contextmanager
    def progress(self, description: str) -> Iterator[Progress]:
        console = Console(stderr=True)
        with Bar(console=console, transient=True, disable=not console.is_terminal) as bar:
            task = bar.add_task(escape(description), total=1)
            yield lambda fraction: bar.update(task, completed=fraction)


def add_pairs_argument(parser: ArgumentParser, flag: str, metavar: str, help: str) -> None:
    """A repeatable `--flag KEY=VALUE`, gathered as a list of pairs."""

    def pair(text: str) -> tuple[str, str]:
        key, equals, value = text.partition("=")
        if not equals:
            raise ArgumentTypeError(f"write {metavar}, not “{text}”")
        return key.strip(), value.strip()

    parser.add_argument(flag, type=pair, action="append", default=[], metavar=metavar, help=help)
