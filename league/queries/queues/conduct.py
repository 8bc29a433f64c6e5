"""How a player's record bears on queueing. Every way into a queue asks here, rematches included."""

from datetime import datetime, timedelta
from typing import NamedTuple

from django.db.models import Count, Max, Q
from django.utils import timezone
from django.utils.translation import gettext as _

from league.models import Player, Queue


class Conduct(NamedTuple):
    bar: str = ""
    """Why they may not join, in words for them. Empty if they may."""
    barred_until: datetime | None = None
    reports: int = 0
    penalties: int = 0
    watched: bool = False
    low_priority: bool = False


def conduct_of(player: Player, queue: Queue) -> Conduct:
    now = timezone.now()
    recent = Q(at__gte=now - timedelta(days=queue.options.conduct_days))
    record = player.queue_penalties.aggregate(recent=Count("pk", filter=recent), until=Max("until"))
    conduct = Conduct(penalties=record["recent"])
    if player.retired:
        return conduct._replace(bar=_("Retired players cannot queue."))
    if record["until"] and record["until"] > now:
        return conduct._replace(
            bar=_("There is a short wait after declining, missing or leaving a match."), barred_until=record["until"]
        )
    return conduct
