"""A tournament's matches, each with its place in the programme."""

from collections.abc import Sequence
from datetime import datetime
from typing import NamedTuple

from league.models import Competition, Event, Fixture
from league.queries.history import ids_of
from ratings.events import Side, players_of

LIVE = (Event.Status.SCHEDULED, *Event.UNSETTLED, Event.Status.FINAL)


class Game(NamedTuple):
    """A fixture with its match, played or not. Thousands of these are far lighter than models."""

    id: int
    status: str
    at: datetime
    sides: Sequence[Side]
    outcome_id: int | None
    round: int
    node: str
    starts_at: datetime | None

    @property
    def is_scheduled(self) -> bool:
        return self.status == Event.Status.SCHEDULED

    @property
    def player_ids(self) -> list[int]:
        return players_of(self.sides)

    @property
    def pairing(self) -> tuple[int, int]:
        return self.sides[0].players[0], self.sides[1].players[0]


def read_games(competition: Competition, events: Sequence[Event] = (), **only: object) -> list[Game]:
    """Oldest first. `events` stand in for their stored selves, and `only` filters the fixtures."""
    columns = ("event_id", *(f"event__{name}" for name in Game._fields[1:5]), *Game._fields[5:])
    stored = Fixture.objects.filter(competition=competition, **only).values_list(*columns)
    games = {row[0]: Game._make(row) for row in sorted(stored) if row[1] in LIVE}
    for pk, event in zip(ids_of(events), events, strict=True):
        if pk in games:
            games[pk] = Game(pk, event.status, event.at, event.sides, event.outcome_id, *games[pk][5:])
    # A drawn fixture whose match is voided is to be played again.
    return [
        game if game.status in LIVE else game._replace(status=Event.Status.SCHEDULED)
        for game in games.values()
        if game.status in LIVE or game.round or game.node
    ]
