"""What queues add to pages that are not their own, and how they show time."""

from datetime import datetime
from math import ceil

from django import template
from django.utils import timezone
from django.utils.html import format_html

from league.core.models import Competition, Event
from league.core.queries.competitions import cached_by_revision
from league.core.queries.permissions import Visitor, player_of
from league.infra.live import Topic
from league.queues.models import MatchMap, TicketMember
from league.queues.queries.feeds import queue_place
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
def place_topic(member: TicketMember) -> Topic:
    return queue_place.topic_at(member.player_id, (member.player_id, member.ticket_id, member.ticket.state))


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
def timer_until(moment: datetime) -> str:
    """queue.js keeps it running."""
    seconds = seconds_until(moment)
    return format_html('<span data-down="{}" class="timer">{}</span>', seconds, clock(seconds))


@register.filter
def timer_since(moment: datetime) -> str:
    seconds = round((timezone.now() - moment).total_seconds())
    return format_html('<span data-up="{}" class="timer">{}</span>', seconds, clock(seconds))
