"""A tournament's matches, each with its place in the programme."""

from collections.abc import Callable, Mapping, Sequence
from datetime import datetime
from typing import Any, NamedTuple

from django.db.models import QuerySet
from django.utils import timezone

from league.core.models import Competition, Event
from league.core.queries.history import ids_of
from league.infra.batches import batches
from league.infra.db.prepared import prepared
from league.tournaments.models import Fixture, FormerFixture
from league.tournaments.rules.formats import Bracket, Decision, KnockoutSettings, Status
from ratings.events import Side, players_of

LIVE = (Event.Status.SCHEDULED, *Event.UNSETTLED, Event.Status.FINAL)


class Place(NamedTuple):
    """Where a draw has put a match. No two have the same."""

    node: str
    round: int = 0
    players: frozenset[int] = frozenset()
    """In a round, which has many matches."""

    @classmethod
    def of(cls, node: str, round: int, players: Sequence[int]) -> "Place":
        return cls(node) if node else cls("", round, frozenset(players))


class Game(NamedTuple):
    """A fixture with its match, played or not. Thousands of these are far lighter than models."""

    id: int
    status: str
    at: datetime
    sides: Sequence[Side]
    outcome_id: int | None
    round: int
    node: str
    starts_at: datetime | None = None
    round_starts_at: datetime | None = None
    court: str = ""

    @classmethod
    def planned(cls, pairing: Sequence[int], round: int = 0, node: str = "") -> "Game":
        """One that is not stored yet."""
        sides = tuple(Side((pk,), place=1) for pk in pairing)
        return cls(0, Event.Status.SCHEDULED, timezone.now(), sides, None, round, node)

    @property
    def place(self) -> Place:
        return Place.of(self.node, self.round, self.player_ids)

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
    stored = _as_games(competition=competition, **only) if only else games_in(competition.pk)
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


@prepared
def games_in(competition: int) -> QuerySet[Fixture, Any]:
    return _as_games(competition=competition)


def _as_games(**lookups: object) -> QuerySet[Fixture, Any]:
    columns = ("event_id", *(f"event__{name}" for name in Game._fields[1:5]), *Game._fields[5:])
    return Fixture.objects.filter(**lookups).values_list(*columns)


def with_restored(games: list[Game], events: Sequence[Event]) -> list[Game]:
    """Give back their places in the programme to those of `events` that are stored as void."""
    known = {game.id for game in games}
    restored = [each for each in events if each.pk and each.pk not in known and each.status in LIVE]
    places = former_places(restored, games)
    taken = set(places.values())
    return [game for game in games if game.place not in taken] + [
        Game(each.pk, each.status, each.at, each.sides, each.outcome_id, place.round, place.node)
        for each in restored
        if (place := places.get(each.pk))
    ]


def former_places(matches: Sequence[Event], games: Sequence[Game]) -> dict[int, Place]:
    """Each voided match's former place. If none was stored, as after an import, use the only fixture that fits."""
    stored = {row.pk: row for batch in batches(matches) for row in FormerFixture.objects.filter(event__in=batch)}
    meetings: dict[tuple[int, ...], list[Place]] = {}
    for game in games:
        meetings.setdefault(tuple(game.player_ids), []).append(game.place)
    places = {}
    for match in matches:
        if former := stored.get(match.pk):
            places[match.pk] = Place.of(former.node, former.round, match.player_ids)
        elif len(same := meetings.get(tuple(match.player_ids), [])) == 1:
            places[match.pk] = same[0]
    return places


class Knockout:
    def __init__(
        self,
        seeds: Sequence[int],
        settings: KnockoutSettings,
        games: Sequence[Game],
        counts: Callable[[Game], bool],
        withdrawn: Sequence[int],
        stand_ins: Mapping[int, int],
    ) -> None:
        decisions = {game.node: _decision(game) for game in games if counts(game)}
        reported = {game.node: game.player_ids for game in games if game.status in Event.UNSETTLED}
        self.bracket = Bracket(seeds, settings, decisions, withdrawn, reported, stand_ins=stand_ins)
        self.lapsed = [game for game in games if not self._has_its_place(game)]
        """Matches between entrants who no longer meet there."""
        self.undone = [game for game in self.lapsed if not game.is_scheduled]
        """Those of them that have a result, confirmed or not."""

    def _has_its_place(self, game: Game) -> bool:
        tie = self.bracket.ties.get(game.node)
        return bool(tie and (tie.has_result or tie.status == Status.READY) and {*tie.entrants} == {*game.player_ids})


def _decision(game: Game) -> Decision:
    winner = next((side.players[0] for side in game.sides if side.place == 1), None)
    return Decision(frozenset(game.player_ids), winner)
