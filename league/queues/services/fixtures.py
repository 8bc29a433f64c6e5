"""A lobby's scheduled match in its season. These need the locks of both."""

from collections import Counter

from django.utils.translation import gettext_noop

from league.core.models import Match
from league.core.models.event import Transition
from league.core.queries.calendar import default_time
from league.core.queries.competitions import offered_outcomes
from league.core.services import matches
from league.core.services.fixtures import delete_scheduled, schedule_matches, scheduled_match
from league.infra.text import Phrase
from league.queues.models import Lobby
from ratings.events import Statistics


def schedule_match(lobby: Lobby) -> None:
    """Make it, or bring it up to date with the seats and the season. A match that has a result is left alone."""
    season = lobby.queue.ranked_season
    was = Match.objects.filter(pk=lobby.match_id or 0).first()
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
