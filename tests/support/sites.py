"""Invented sites, and everything that a database holds, for tests that something was kept exactly."""

from datetime import timedelta
from random import Random

from django.apps import apps

from league.core.models import Competition
from league.core.services.adjustments import adjust_rating
from league.core.services.recalculation import catch_up
from league.core.services.seasons import finish_competition
from league.core.services.starting_ratings import set_starting_ratings
from league.core.services.voids import void_matches
from league.infra.db.old_schemas import label_of, tables_of
from ratings.events import Statistics
from tests.support.factories import day, play, player, season


def played_season(slug, names, random: Random, *, finished=False, **options):
    """Doubles with odd stakes, so that the players' ids decide some points."""
    competition = season(slug, entrants="players", **options)
    set_starting_ratings(competition, {player(name).pk: 1200 for name in random.sample(names, 2)}, None)
    matches = []
    for number in range(8):
        a, b, c, d = random.sample(names, 4)
        text = f"{a}+{b}>{c}" if options.get("uneven_sides") else f"{a}+{b}>{c}+{d}"
        at = day(number * 5) + timedelta(microseconds=random.randrange(10**6))
        statistics = {player(a).pk: Statistics(kd=random.random() * 3)}
        matches.append(play(competition, text, (10, random.randrange(10)), at, statistics=statistics))
    adjust_rating(competition, player(random.choice(names)), 7, "Bonus", None)
    void_matches(competition, [random.choice(matches).pk], None)
    catch_up(competition)
    if finished:
        finish_competition(competition, None)
    return competition


def catch_up_everywhere():
    for competition in Competition.objects.all():
        catch_up(competition)


def contents(*left_out):
    """Every row of every table, as Django reads it."""
    return {
        label_of(model): [
            {name: bytes(value) if isinstance(value, memoryview) else value for name, value in row.items()}
            for row in model._base_manager.order_by("pk").values()
        ]
        for model in tables_of(apps)
        if label_of(model) not in left_out
    }
