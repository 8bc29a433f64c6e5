"""The index from players to their events."""

from collections.abc import Sequence

from league.db import writing
from league.models import Competition, Event, Participant
from ratings.events import Side

FIELDS = ("event", "player", "competition", "at", "side")


def index(competition: Competition, events: Sequence[Event], *, replacing: bool) -> None:
    if replacing:
        Participant.objects.filter(event__in=[event.pk for event in events]).delete()
    rows = [row for each in events for row in rows_of(each.pk, competition.pk, writing.adapt_time(each.at), each.sides)]
    writing.insert(Participant, FIELDS, rows)


def rows_of(event: int, competition: int, at: object, sides: Sequence[Side]) -> list[writing.Row]:
    return [(event, player, competition, at, index) for index, side in enumerate(sides) for player in side.players]
