from argparse import ArgumentParser
from collections.abc import Iterator
from typing import Any

from django.db import transaction

from league.core.commands import LeagueCommand, add_pairs_argument, aligned
from league.core.models import Competition
from league.core.queries.competitions import competition_named
from league.core.services.seasons import fitted_settings, next_season
from league.core.services.starting_ratings import carry_over_into
from ratings.evaluation import FEW_MATCHES


class Command(LeagueCommand):
    help = "Finishes a season, and opens the next one with the same settings."

    def add_arguments(self, parser: ArgumentParser) -> None:
        parser.add_argument("slug", help="the short name of the season to finish")
        parser.add_argument("new_slug", help="a short name for the new season")
        add_pairs_argument(parser, "--set", "KEY=VALUE", "a setting that differs in the new season")
        parser.add_argument("--fit", action="store_true", help="fit skill's settings to the season that finishes")
        parser.add_argument("--dry-run", action="store_true", help="say who would be carried over, and change nothing")

    def handle(self, *args: Any, slug: str, new_slug: str, fit: bool, dry_run: bool, **options: Any) -> None:
        competition = competition_named(slug)
        self.catch_up(competition)
        given = dict(options["set"])
        fitted = fitted_settings(competition, given) if fit else None
        with transaction.atomic():
            successor = next_season(competition, new_slug, given, None, fitted)
            lines = [*_carrying(successor), *_fitting(competition, successor, was_asked=fit)]
            transaction.set_rollback(dry_run)
        if dry_run:
            lines.append(f"Nothing was changed. Without --dry-run, {slug} finishes and {new_slug} opens.")
        else:
            self.catch_up(successor)
            lines.append(f"{slug} is finished, and {new_slug} is open.")
        self.stdout.write("\n".join(lines))


def _fitting(last: Competition, successor: Competition, *, was_asked: bool) -> Iterator[str]:
    system = successor.ruleset.engine
    if was_asked:
        yield "Settings: " + " ".join(f"{name}={getattr(system, name)}" for name in system.doubts)
    if system.doubts and last.match_count < FEW_MATCHES and was_asked:
        yield f"Fitting them takes about {FEW_MATCHES} matches."
    elif system.doubts and last.match_count >= FEW_MATCHES and not was_asked:
        yield f"The settings were not fitted to the matches of {last.slug}. --fit does that."


def _carrying(successor: Competition) -> Iterator[str]:
    if not successor.carries_over:
        return
    if not successor.carry_source:
        yield "Nobody is carried over: no finished season has the same rating system and entrants."
        return
    carry = carry_over_into(successor)
    too_few = f"Not carried over, with fewer than {carry.matches_needed} played"
    groups = (
        (f"Carried over from {carry.source.slug}", len(carry.starts), carry.carried()),
        (too_few, carry.left_out_count, carry.left_out()),
    )
    for heading, total, lines in groups:
        if total:
            yield f"{heading}: {total:,}" + (f", of whom the {len(lines)} highest are" if total > len(lines) else "")
            yield aligned(["Name", "Played", "Ends on", "Starts on"], [(str(name), *rest) for name, *rest in lines])
