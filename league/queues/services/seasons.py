"""A lobby's scheduled match in its season, and what becomes of queues when the season ends.

These need the season's lock, and those that take a lobby need its queue's too.
"""

from collections import Counter

from django.utils import timezone
from django.utils.translation import gettext as _
from django.utils.translation import gettext_noop, ngettext

from league.core.models import Competition, Event, Match
from league.core.models.event import Transition
from league.core.queries.calendar import default_time
from league.core.queries.competitions import offered_outcomes
from league.core.services import matches
from league.core.services.fixtures import delete_scheduled, schedule_matches, scheduled_match
from league.infra.text import Phrase
from league.queues.models import Lobby, Queue, Ticket
from league.queues.queries.lobbies import in_words, with_seats
from league.queues.queries.permissions import can_have_queues
from league.queues.services.locks import end_tickets, locked_queue
from ratings.errors import Refused
from ratings.events import Statistics


def schedule_match(lobby: Lobby) -> None:
    """Make it, or bring it up to date with the seats and the season. A match that has a result is left alone."""
    season = lobby.queue.ranked_season
    was = Match.objects.filter(pk=lobby.match_id).first() if lobby.match_id else None
    if not (season and season.is_open) or (was and not was.is_scheduled):
        return
    began = was.at if was and was.competition_id == season.pk else default_time(season)
    seats = [seat for seat in lobby.seats.select_related("member").order_by("pk") if seat.is_in_team]
    sizes = Counter(seat.member.ticket_id for seat in seats)
    parties = {ticket: number for number, ticket in enumerate((each for each in sizes if sizes[each] > 1), start=1)}
    known = {
        seat.player_id: Statistics(disconnected=seat.disconnected, party=parties.get(seat.member.ticket_id))
        for seat in seats
    }
    line_ups = [[seat.player_id for seat in seats if seat.side == side] for side in (0, 1)]
    match = scheduled_match(season, line_ups, began, offered_outcomes(season)[0].id)
    match.pk = was.pk if was else None
    match.statistics = {player: each for player, each in known.items() if each != Statistics()} or None
    schedule_matches(season, [match])
    lobby.match_id = match.pk


def forfeit_match(lobby: Lobby, loser: int) -> None:
    match = Match.objects.filter(pk=lobby.match_id or 0).first()
    if match and match.can(Transition.FORFEIT):
        matches.forfeit_match(match, loser, Phrase(gettext_noop("The side that left first forfeited.")))


def drop_match(lobby: Lobby) -> None:
    if lobby.match_id and delete_scheduled([lobby.match_id]):
        lobby.match = None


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
    """End every search in the season's queues."""
    for queue in competition.queues.order_by("pk"):
        with locked_queue(queue) as queue:
            end_tickets(queue.tickets.unmatched(), Ticket.State.CLOSED)


def hand_queues_on(competition: Competition, successor: Competition) -> None:
    """Move the queues to the next season, with any matches in progress. All keep their addresses."""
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
