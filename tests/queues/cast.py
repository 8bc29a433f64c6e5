"""Shorthand for queueing, on a clock that tests can move."""

from datetime import timedelta

from django.utils import timezone

from league.queues.models import Lobby, Queue, Ticket, TicketMember
from league.queues.queries.situation import situation_of
from league.queues.rules import Wishes
from league.queues.services import ready_check, setup, tickets
from league.queues.services.timers import run_queues
from tests.support.factories import player

FOUR = ("Ada", "Bob", "Cy", "Di")


def queue_for(competition=None, team_size=2, parts=(), settings=None, name="Pick-up", **options):
    """`parts` are unsaved roles, regions and servers."""
    queue = setup.create_queue(Queue(name=name, team_size=team_size, competition=competition, **options), None)
    for part in parts:
        part.queue = queue
    setup.change_queue(queue, None, parts)
    setup.change_queue_settings(queue, settings or {}, None)
    return Queue.objects.get(pk=queue.pk)


def join(queue, *names, pings=None, **wishes):
    return [tickets.join(queue, player(name), Wishes(**wishes), pings) for name in names][-1]


def party(queue, first, *others, **wishes):
    ticket = tickets.join_party(queue, player(first), Wishes(**wishes))
    for name in others:
        tickets.join_party(queue, player(name), Wishes(**wishes), code=ticket.code)
    tickets.start_search(queue, player(first))
    return ticket


def drawn():
    run_queues()
    return Lobby.objects.get(ended_at=None)


def accepted(lobby):
    for seat in lobby.seats.all():
        ready_check.accept(lobby, seat.player)
    lobby.refresh_from_db()
    return lobby


def playing(queue, *names, **wishes):
    join(queue, *(names or FOUR), **wishes)
    return accepted(drawn())


def teams(lobby):
    seats = [seat for seat in lobby.seats.order_by("player__name") if seat.is_in_team]
    return ["+".join(seat.player.name for seat in seats if seat.side == side) for side in (0, 1)]


def situation(queue, name):
    return situation_of(player(name), Queue.objects.get(pk=queue.pk))


def waiting():
    members = TicketMember.objects.filter(live=True, ticket__in=Ticket.objects.waiting())
    return sorted(members.values_list("player__name", flat=True))


def set_clock(monkeypatch, moment):
    monkeypatch.setattr(timezone, "now", lambda: moment)


def pass_time(monkeypatch, seconds):
    """And let the matcher's timer come round."""
    set_clock(monkeypatch, timezone.now() + timedelta(seconds=seconds))
    run_queues()
