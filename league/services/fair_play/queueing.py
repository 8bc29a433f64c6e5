"""A new sanction reaches a player who is searching already. A match that has begun is played out."""

from league.models import Player, Seat, Ticket, TicketMember
from league.queries.queues.conduct import conduct_of
from league.services.queues.locking import locked_queue
from league.services.queues.ready_check import fall_through
from league.services.queues.releasing import release


def reconsider_ticket(player: Player) -> None:
    places = TicketMember.objects.filter(player=player, live=True)
    if not (place := places.select_related("ticket__queue").first()):
        return
    with locked_queue(place.ticket.queue) as queue:
        places, conduct = places.filter(ticket__queue=queue), conduct_of(player, queue)
        if not conduct.bar:
            for place in places:
                place.facts = place.facts._replace(watched=conduct.watched, low_priority=conduct.low_priority)
                place.save(update_fields=["facts"])
            return
        seat = Seat.objects.filter(player=player, live=True, lobby__queue=queue).first()
        if seat and seat.lobby.is_checking:
            fall_through(seat.lobby)
        release(places.exclude(ticket__state=Ticket.State.MATCHED))
