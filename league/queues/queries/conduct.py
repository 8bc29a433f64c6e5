"""How a player's record bears on queueing. Every way into a queue asks here, rematches included."""

# mypy: disable-error-code="empty-body"

from collections.abc import Collection
from datetime import datetime, timedelta
from typing import NamedTuple

from django.db.models import Count, Exists, Max, OuterRef, Q
from django.db.models.functions import Coalesce
from django.utils import timezone
from django.utils.translation import gettext as _

from league.core.models import Player
from league.features import Hook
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


class Restrictions(NamedTuple):
    is_barred: bool
    casual_wait: timedelta
    watched: bool
    low_priority: bool
    reports: int
    """How many different players have reported them lately."""


@Hook
def restrictions_on(player: Player, queue: Queue, reports_since: datetime) -> Restrictions:
    """What another feature holds against a player who wants to queue."""


@Hook
def may_be_restricted() -> Exists:
    """A cheap condition on players. It is true of everyone whom `restrictions_on` would bar or make wait."""


def conduct_of(player: Player, queue: Queue) -> Conduct:
    now = timezone.now()
    lately = now - timedelta(days=queue.options.conduct_days)
    record = player.queue_penalties.aggregate(recent=Count("pk", filter=Q(at__gte=lately)), until=Max("until"))
    found = restrictions_on(player, queue, lately)
    conduct = Conduct(
        reports=sum(each.reports for each in found),
        penalties=record["recent"],
        watched=any(each.watched for each in found),
        low_priority=any(each.low_priority for each in found),
    )
    if player.retired:
        return conduct._replace(bar=_("Retired players cannot queue."))
    # A party's other members may read these words, so they name no sanction.
    if any(each.is_barred for each in found):
        bar = _("This queue is not open to this player for now. Their inbox says why.")
        return conduct._replace(bar=bar, is_sanctioned=True)
    casual_wait = max((each.casual_wait for each in found), default=None)
    if casual_wait and (played := _last_casual_match(player)) and played + casual_wait > now:
        return conduct._replace(bar=_("There is a wait between matches."), barred_until=played + casual_wait)
    if record["until"] and record["until"] > now:
        return conduct._replace(
            bar=_("There is a short wait after declining, missing or leaving a match."), barred_until=record["until"]
        )
    return conduct


def is_anyone_barred(players: Collection[int], queue: Queue) -> bool:
    """Whether any of the players may not queue. Only those with a sanction or penalty are checked in full."""
    penalised = QueuePenalty.objects.filter(player=OuterRef("pk"), until__gt=timezone.now())
    marked = Q(retired=True) | Q(alias_of__isnull=False) | Q(Exists(penalised))
    for condition in may_be_restricted():
        marked |= Q(condition)
    return any(
        each.alias_of_id or conduct_of(each, queue).bar for each in Player.objects.filter(marked, pk__in=players)
    )


def _last_casual_match(player: Player) -> datetime | None:
    """When their last casual match ended or, if they left one that is still going, when it began."""
    seats = Seat.objects.filter(player=player, lobby__started_at__isnull=False, lobby__match=None).order_by("-pk")
    return seats.values_list(Coalesce("lobby__ended_at", "lobby__started_at"), flat=True).first()
