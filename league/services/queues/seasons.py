"""What becomes of a season's queues when it ends. These need the season's lock."""

from league.models import Competition, Lobby, Queue, Ticket
from league.queries.queues.finding import can_have_queues
from league.services.queues.fixtures import drop_match, schedule_match
from league.services.queues.locking import locked_queue
from league.services.queues.releasing import end_tickets


def close_queues(competition: Competition) -> None:
    """Searches end. A game in progress carries on, but can no longer count in this season."""
    for queue in competition.queues.order_by("pk"):
        with locked_queue(queue) as queue:
            end_tickets(queue.tickets.unmatched(), Ticket.State.CLOSED)
            for lobby in queue.lobbies.filter(ended_at=None, match__isnull=False):
                drop_match(lobby)
                lobby.save()


def hand_queues_on(competition: Competition, successor: Competition) -> None:
    """Their addresses stay the same, and a game in progress counts in the new season."""
    if not can_have_queues(successor):
        return
    competition.queues.update(competition=successor)
    for queue in Queue.objects.filter(competition=successor).order_by("pk"):
        with locked_queue(queue, with_season=True) as queue:
            for lobby in queue.lobbies.filter(ended_at=None, state=Lobby.State.PLAYING, match=None):
                schedule_match(lobby)
                lobby.save()
