"""How a player's record bears on queueing. Every way into a queue asks here, rematches included."""

from collections.abc import Collection
from datetime import datetime, timedelta
from typing import NamedTuple

from django.db.models import Count, Exists, Max, OuterRef, Q
from django.db.models.functions import Coalesce
from django.utils import timezone
from django.utils.translation import gettext as _

from league.core.models import Player
from league.fair_play.models import Sanction
from league.fair_play.queries.restrictions import restrictions_on
from league.fair_play.rules.sanctions import Tier
from league.queues.models import Queue, QueuePenalty, Seat


class Conduct(NamedTuple):
    bar: str = ""
    """Why they may not join, in words for them. Empty if they may."""
    barred_until: datetime | None = None
    is_sanctioned: bool = False
    """A sanction keeps them out, and their notice says more than `bar` may."""
    reports: int = 0
    penalties: int = 0
    watched: bool = False
    low_priority: bool = False


def conduct_of(player: Player, queue: Queue) -> Conduct:
    now = timezone.now()
    lately = now - timedelta(days=queue.options.conduct_days)
    record = player.queue_penalties.aggregate(recent=Count("pk", filter=Q(at__gte=lately)), until=Max("until"))
    tier, casual_wait, watched, low_priority, reports = restrictions_on(player, queue.competition, lately)
    conduct = Conduct(reports=reports, penalties=record["recent"], watched=watched, low_priority=low_priority)
    if player.retired:
        return conduct._replace(bar=_("Retired players cannot queue."))
    # A party's other members may read these words, so they name no sanction.
    if tier is not None and tier >= (Tier.MEDIUM if queue.ranked_season else Tier.HARD):
        bar = _("This queue is not open to this player for now. Their inbox says why.")
        return conduct._replace(bar=bar, is_sanctioned=True)
    if casual_wait and (played := _last_casual_match(player)) and played + casual_wait > now:
        return conduct._replace(bar=_("There is a wait between matches."), barred_until=played + casual_wait)
    if record["until"] and record["until"] > now:
        return conduct._replace(
            bar=_("There is a short wait after declining, missing or leaving a match."), barred_until=record["until"]
        )
    return conduct


def is_anyone_barred(players: Collection[int], queue: Queue) -> bool:
    """Only those who have something on their record are looked into."""
    sanctioned = Sanction.objects.in_force().filter(player=OuterRef("pk"))
    penalised = QueuePenalty.objects.filter(player=OuterRef("pk"), until__gt=timezone.now())
    marked = Q(retired=True) | Q(alias_of__isnull=False) | Exists(sanctioned) | Exists(penalised)
    return any(
        each.alias_of_id or conduct_of(each, queue).bar for each in Player.objects.filter(marked, pk__in=players)
    )


def _last_casual_match(player: Player) -> datetime | None:
    """When it ended or, if they walked out of one that is still going, began."""
    seats = Seat.objects.filter(player=player, lobby__started_at__isnull=False, lobby__match=None).order_by("-pk")
    return seats.values_list(Coalesce("lobby__ended_at", "lobby__started_at"), flat=True).first()
