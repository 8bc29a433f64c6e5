"""Taking a player out of a queue because of something that happened elsewhere. Nobody is penalised."""

from league.core.models import Player
from league.queues.models import Queue, Seat, Ticket, TicketMember
from league.queues.queries.conduct import conduct_of
from league.queues.queries.permissions import live_member
from league.queues.services.locks import locked_queue, release, unseat
from league.queues.services.ready_check import fall_through, reopen_seat


def withdraw(player: Player) -> None:
    """End their search or their ready check. A match that they have begun is played out."""
    if member := live_member(player):
        with locked_queue(member.ticket.queue) as queue:
            _take_out(player, queue)


def reconsider_ticket(player: Player) -> None:
    """Their record has changed, which may slow their search or end it."""
    if member := live_member(player):
        with locked_queue(member.ticket.queue) as queue:
            conduct = conduct_of(player, queue)
            if conduct.bar:
                _take_out(player, queue)
                return
            for place in TicketMember.objects.filter(player=player, live=True, ticket__queue=queue):
                place.facts = place.facts._replace(watched=conduct.watched, low_priority=conduct.low_priority)
                place.save(update_fields=["facts"])


def _take_out(player: Player, queue: Queue) -> None:
    seat = Seat.objects.filter(player=player, live=True, lobby__queue=queue).first()
    if seat and seat.lobby.is_checking:
        fall_through(seat.lobby)
    elif seat and seat.is_pending:
        unseat(seat)
        reopen_seat(seat)
    places = TicketMember.objects.filter(player=player, live=True, ticket__queue=queue)
    release(places.exclude(ticket__state=Ticket.State.MATCHED))
