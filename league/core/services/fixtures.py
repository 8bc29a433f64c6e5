"""Scheduled matches, which have sides but no result yet. Tournaments and queues both make them here."""

from collections.abc import Mapping, Sequence
from datetime import datetime

from django.utils.translation import gettext as _

from league.core import hooks
from league.core.models import Competition, Match
from league.core.queries.calendar import default_time
from ratings.errors import Refused
from ratings.events import Side, Statistics


def fixture_for(competition: Competition, sides: Sequence[Side]) -> Match | None:
    return next(filter(None, hooks.fixture_for(competition, sides)), None)


def time_played(fixture: Match) -> datetime:
    """A result that gives no time was played as scheduled, if that time has passed."""
    return min([default_time(fixture.competition, fixture), *filter(None, hooks.planned_start(fixture))])


def as_scheduled(scheduled: Sequence[Side], reported: Sequence[Side]) -> list[Side]:
    """The reported places and scores, on the scheduled line-ups in their order."""
    by_players = {frozenset(side.players): side for side in reported}
    if len(reported) != len(scheduled) or {*by_players} != {frozenset(side.players) for side in scheduled}:
        raise Refused(_("These are not the sides that this match was scheduled for."))
    return [by_players[frozenset(side.players)]._replace(players=side.players) for side in scheduled]


def keeping_known(known: Mapping[int, Statistics] | None, reported: Mapping[int, Statistics]) -> dict[int, Statistics]:
    """Keep what a scheduled match knew of parties and disconnections, unless the result says otherwise."""
    merged = dict(reported)
    for player, stored in (known or {}).items():
        given = reported.get(player, Statistics())
        party = stored.party if given.party is None else given.party
        merged[player] = given._replace(party=party, disconnected=given.disconnected or stored.disconnected)
    return {player: each for player, each in merged.items() if each != Statistics()}
