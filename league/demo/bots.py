"""The rest of the club, who answer the visitor. A feature gives them something to do with `act()` in its `demo.py`."""

from collections.abc import Callable
from contextlib import suppress

from django.db.models import QuerySet

from league import features
from league.core.models import Player
from league.demo.access import Role, demo_accounts
from league.infra.processes import keep_time
from league.infra.tasks import Timer, Worker
from ratings.errors import Refused


def bots() -> QuerySet[Player]:
    accounts = demo_accounts().exclude(username__in=[role.username for role in Role])
    return Player.objects.filter(user__in=accounts).select_related("user")


def take_turn() -> None:
    acts: list[Callable[[], None]] = [part.act for part in features.load("demo") if hasattr(part, "act")]
    for act in acts:
        # A visitor may have got there first.
        with suppress(Refused):
            act()


def run_bots() -> None:
    keep_time([Timer(take_turn, 1, Worker.QUICK)])
