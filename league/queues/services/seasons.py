"""What becomes of a season's queues when it ends. These need the season's lock."""

from django.utils import timezone
from django.utils.translation import gettext as _
from django.utils.translation import ngettext

from league.core.models import Competition, Event
from league.queues.models import Lobby, Queue, Ticket
from league.queues.queries.lobbies import in_words, with_seats
from league.queues.queries.permissions import can_have_queues
from league.queues.services.fixtures import schedule_match
from league.queues.services.locks import end_tickets, locked_queue
from ratings.errors import Refused

MOST_NAMED = 3


def awaited_results(competition: Competition, *, hands_on: bool = False) -> list[str]:
    """What a season waits for before it finishes. One that `hands_on` need not wait for matches in progress."""
    scheduled = competition.events.filter(Event.pending(Event.Status.SCHEDULED))
    lobbies = Lobby.objects.filter(match__in=scheduled).order_by("pk")
    if hands_on:
        lobbies = lobbies.exclude(ended_at=None)
    if not (count := lobbies.count()):
        return []
    names = [in_words(lobby) for lobby in with_seats(lobbies)[:MOST_NAMED]] + ["…"] * (count > MOST_NAMED)
    text = ngettext(
        "%(count)s match from a queue has no result yet: %(names)s. Wait for it, or void it under Matches.",
        "%(count)s matches from queues have no result yet: %(names)s. Wait, or void them under Matches.",
        count,
    )
    return [text % {"count": count, "names": "; ".join(names)}]


def close_queues(competition: Competition) -> None:
    """Searches end."""
    for queue in competition.queues.order_by("pk"):
        with locked_queue(queue) as queue:
            end_tickets(queue.tickets.unmatched(), Ticket.State.CLOSED)


def hand_queues_on(competition: Competition, successor: Competition) -> None:
    """Their addresses stay the same. So does that of a match in progress, which counts in the new season."""
    today = timezone.localdate()
    has_begun = (successor.starts_on or today) <= today <= (successor.ends_on or today)
    can_take_over = has_begun and can_have_queues(successor)
    if not can_take_over and competition.queues.filter(lobbies__ended_at=None, lobbies__match__isnull=False).exists():
        awaited = awaited_results(competition)
        raise Refused(" ".join([_("The new season cannot take over a match that is being played now."), *awaited]))
    if not can_have_queues(successor):
        return
    competition.queues.update(competition=successor)
    for queue in Queue.objects.filter(competition=successor).order_by("pk"):
        with locked_queue(queue, with_season=True) as queue:
            for lobby in queue.lobbies.filter(ended_at=None, state=Lobby.State.PLAYING):
                schedule_match(lobby)
                lobby.save()
