"""What queues add to pages that are not their own, and how they show time."""

from datetime import datetime
from math import ceil

from django import template
from django.utils import timezone

from league.core.models import Competition
from league.core.queries.permissions import Visitor, player_of
from league.queues.models import Queue, TicketMember
from league.queues.queries.permissions import live_member, visible_queues

register = template.Library()


@register.filter
def has_queues(competition: Competition) -> bool:
    return competition.is_open and competition.is_rated and competition.queues.filter(active=True).exists()


@register.filter
def sees_queues(user: Visitor) -> bool:
    """Most sites have none, which is the cheaper question."""
    return Queue.objects.filter(active=True).exists() and visible_queues(user).filter(active=True).exists()


@register.filter
def place_in_queue(user: Visitor) -> TicketMember | None:
    player = player_of(user)
    return live_member(player) if player else None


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
