"""A lobby's scheduled match in its season. These need the locks of both."""

from collections import Counter
from datetime import timedelta

from django.utils import timezone
from django.utils.translation import gettext as _

from league.core.models import Event, Match
from league.core.queries.calendar import day_of, default_time
from league.core.queries.competitions import offered_outcomes, pick_outcome
from league.core.services import history
from league.core.services.matches import Result, edit_match
from league.queues.models import Lobby
from league.reporting.models import Report
from ratings.errors import Refused
from ratings.events import Side, Statistics


def schedule_match(lobby: Lobby) -> None:
    """Make it, or bring it up to date with the seats and the season. A match that has a result is left alone."""
    season = lobby.queue.ranked_season
    was = Match.objects.filter(pk=lobby.match_id or 0).first()
    if not (season and season.is_open) or (was and was.status != Event.Status.SCHEDULED):
        return
    began = was.at if was and was.competition_id == season.pk else default_time(season)
    if was and was.competition_id != season.pk:
        was.participants.update(competition=season)
    seats = [seat for seat in lobby.seats.select_related("member").order_by("pk") if seat.is_in_team]
    sizes = Counter(seat.member.ticket_id for seat in seats)
    parties = {ticket: number for number, ticket in enumerate((each for each in sizes if sizes[each] > 1), start=1)}
    known = {
        seat.player_id: Statistics(disconnected=seat.disconnected, party=parties.get(seat.member.ticket_id))
        for seat in seats
    }
    match = Match(
        pk=was.pk if was else None,
        competition=season,
        status=Event.Status.SCHEDULED,
        at=began,
        day=day_of(began),
        sides=tuple(Side(tuple(seat.player_id for seat in seats if seat.side == side), place=1) for side in (0, 1)),
        outcome_id=pick_outcome(offered_outcomes(season), None).id,
        statistics={player: each for player, each in known.items() if each != Statistics()} or None,
        reason="",
    )
    history.store(season, match, _("Match from a queue"), was)
    lobby.match_id = match.pk


def forfeit_match(lobby: Lobby, loser: int) -> None:
    """A loss like any other, and not an unrated outcome, or leaving would be a way to escape one."""
    match = Match.objects.filter(pk=lobby.match_id or 0, status=Event.Status.SCHEDULED).first()
    if match is None:
        return
    sides = [side._replace(place=1 + (index == loser)) for index, side in enumerate(match.sides)]
    try:
        match.competition.ruleset.engine.check(sides)
    except Refused:
        # Some rules need a score, and this is the least that wins.
        sides = [side._replace(score=2 - side.place) for side in sides]
    reason = _("The side that left first forfeited.")
    final = edit_match(match, Result(sides), None, reason, Event.Status.FINAL, "match.forfeited")
    until = timezone.now() + timedelta(days=final.competition.contest_days)
    Report.objects.update_or_create(event_id=match.pk, defaults={"contestable_until": until})


def drop_match(lobby: Lobby) -> None:
    """A match that nobody has played leaves no trace."""
    deleted, _counts = Event.objects.filter(pk=lobby.match_id or 0, status=Event.Status.SCHEDULED).delete()
    if deleted:
        lobby.match = None
