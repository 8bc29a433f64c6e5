"""A queue, and bots who fill it whenever somebody waits."""

from datetime import timedelta
from random import Random

from django.utils import timezone
from django.utils.translation import gettext_lazy as _

from league.core.models import Competition, Event, Match, Player
from league.demo.access import Role
from league.demo.bots import bots
from league.demo.cast import GAMERS
from league.demo.guide import Scene, Suggestion, still_there
from league.queues.models import Queue, QueueStep, Seat, TicketMember
from league.queues.queries.matcher_input import waiting_members
from league.queues.rules import Wishes
from league.queues.rules.ready_check import Answer
from league.queues.services import departures, endings, ready_check, setup, tickets


def build(random: Random) -> None:
    season = Competition.objects.get(slug=Scene.QUEUE.slug)
    queue = setup.create_queue(Queue(name="Skirmish 2v2", team_size=2, competition=season), None)
    # Nobody should have to wait for the search to widen, or sit out a penalty.
    setup.change_queue(queue, None, [QueueStep(queue=queue, after=0)], list(queue.steps.all()))
    setup.change_queue_settings(queue, {"decline_penalty": 0, "leave_penalty": 0}, None)


def act() -> None:
    for queue in Queue.objects.filter(tickets__members__live=True).distinct():
        _fill(queue)
    seats = Seat.objects.filter(player__in=bots())
    for seat in seats.filter(live=True, answer=Answer.PENDING):
        ready_check.accept(seat.lobby, seat.player)
    lately = timezone.now() - timedelta(minutes=1)
    for seat in seats.filter(wants_rematch=False, lobby__ended_at__gt=lately, lobby__seats__wants_rematch=True):
        endings.ask_for_rematch(seat.lobby, seat.player)


def _fill(queue: Queue) -> None:
    """One joins at a time, so that the visitor sees the queue fill. They leave when only bots are waiting."""
    waiting = waiting_members(queue)
    if not waiting.exclude(player__in=bots()).exists():
        for member in waiting:
            departures.leave_queue(queue, member.player)
    elif waiting.count() < 2 * queue.team_size:
        busy = TicketMember.objects.filter(live=True).values("player")
        if bot := bots().filter(name__in=GAMERS).exclude(pk__in=busy).order_by("?").first():
            tickets.join(queue, bot, Wishes())


def _queue(season: Competition, visitor: Player) -> str:
    return still_there(season.queues.first()).get_absolute_url()


def _latest_match(season: Competition, visitor: Player) -> str:
    played = Match.objects.filter(competition=season, status=Event.Status.FINAL, participants__player=visitor)
    return still_there(played.order_by("at").last()).get_absolute_url()


SUGGESTIONS = [
    Suggestion("queue", Scene.QUEUE, Role.PLAYER, _("Join the queue and play a match"), _queue),
    Suggestion("why", Scene.QUEUE, Role.PLAYER, _("See why your rating changed"), _latest_match),
]
