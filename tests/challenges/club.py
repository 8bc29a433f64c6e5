"""A squash club's challenge ladder, and shorthand for what its players do."""

from django.utils import timezone

from league.challenges.models import ListState
from league.challenges.services import challenges, lists
from league.challenges.services.challenges import Agent
from league.challenges.services.deadlines import enforce_deadlines
from league.core.queries.standings import standings_of
from league.core.queries.verification import first_difference
from tests.support.factories import player, season

NAMES = "Ada Bo Cy Di Ed Flo"


def club(names=NAMES, slug="ladder", **options):
    ladder = season(slug, system="challenge", **options)
    lists.set_starting_order(ladder, names.split(), None)
    return ladder


def order(ladder):
    """The stored list, which must also be what the history gives."""
    assert first_difference(ladder) is None
    return " ".join(row.player.name for row in standings_of(ladder))


def by(name):
    return Agent(player(name).user, [player(name).pk])


def challenge(ladder, challenger, defender):
    return challenges.make_challenge(ladder, player(challenger), player(defender), by(challenger))


def accepted(ladder, challenger, defender):
    return challenges.accept_challenge(challenge(ladder, challenger, defender), by(defender))


def state(made):
    made.refresh_from_db()
    return made.state


def run_on(travel, **time):
    """Let time pass with the site up, and run the timer twice."""
    travel(**time)
    ListState.objects.update(watched_at=timezone.now())
    enforce_deadlines()
    enforce_deadlines()
