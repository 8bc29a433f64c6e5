"""Keeping the freezes in each competition's history in step with a player's sanctions."""

from collections.abc import Iterable

from django.db.models import QuerySet
from django.utils import timezone

from league.models import Competition, Player
from league.queries.fair_play.freezes import freeze_changes
from league.queries.profiles import competitions_of
from league.services import history
from league.services.locking import locked


def ladders_of(player: Player) -> QuerySet[Competition]:
    """Those in which a sanction could freeze or thaw a rating."""
    running = Competition.objects.filter(status=Competition.Status.OPEN, mode=Competition.Mode.RANKED)
    return competitions_of(player, running).order_by("pk")


def refresh_freezes(player: int, ladders: Iterable[Competition]) -> None:
    for competition in ladders:
        if changes := freeze_changes(competition, player, timezone.now()):
            with locked(competition) as competition:
                history.store_freezes(competition, changes)
