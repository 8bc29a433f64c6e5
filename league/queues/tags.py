"""What queues add to pages that are not their own, and how they show time."""

from datetime import datetime
from math import ceil

from django import template
from django.utils import timezone

from league.core.models import Competition, Event
from league.core.queries.competitions import cached_by_revision
from league.core.queries.permissions import Visitor, player_of
from league.queues.models import MatchMap, TicketMember
from league.queues.queries.permissions import live_member

register = template.Library()


@register.filter
def has_queues(competition: Competition) -> bool:
    if not (competition.is_open and competition.is_rated):
        return False
    return cached_by_revision(competition, lambda: competition.queues.filter(active=True).exists(), "has queues")


@register.filter
def place_in_queue(user: Visitor) -> TicketMember | None:
    player = player_of(user)
    return live_member(player) if player else None


@register.filter
def map_of(match: Event) -> str:
    return MatchMap.objects.filter(match=match).values_list("name", flat=True).first() or ""


@register.filter
def clock(seconds: float) -> str:
    minutes, rest = divmod(max(0, round(seconds)), 60)
    return f"{minutes}:{rest:02}"


@register.filter
def seconds_until(moment: datetime) -> int:
    return max(0, ceil((moment - timezone.now()).total_seconds()))


@register.filter
def seconds_since(moment: datetime) -> float:
    return (timezone.now() - moment).total_seconds()
