"""A league or a knockout as it stands, as it stood, or as it would be after a change."""

from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass
from datetime import datetime
from functools import cached_property
from typing import Any

from django.db.models import QuerySet

from league.core.models import Competition, Event, Participant, Player
from league.core.queries.previews import Change
from league.core.queries.roster import players_by_id
from league.core.rules.ruleset import Ruleset
from league.infra.batches import batches
from league.infra.db.prepared import prepared
from league.tournaments.models import Booking, Entrant, Ruling, Total
from league.tournaments.queries.games import Game, Knockout, read_games, with_restored
from league.tournaments.queries.open_fixtures import latest_round
from league.tournaments.queries.results import Counting, Results
from league.tournaments.rules.formats import KnockoutSettings, Node
from league.tournaments.rules.formats.bracket_shape import build_nodes
from league.tournaments.rules.tables import Withdrawal


@dataclass(frozen=True)
class ChangeWithRulings(Change):
    rulings: Sequence[Ruling] = ()
    """All of the tournament's rulings, as they would be."""


@dataclass(frozen=True, kw_only=True)
class Amendment(ChangeWithRulings):
    """A change to a published draw. It holds the whole field and every game as they would be."""

    field: Mapping[int, int | None]
    games: Sequence[Game]
    """A new one has the id 0. A knockout's are left as they are, since they follow from its bracket."""
    moved: Mapping[int, int]
    """Who takes whose seat, where no ruling records that."""
    players: Mapping[int, Player]
    """Everyone in the field. In a preview, some may not be on the roster yet."""


@prepared
def entrants_in(competition: int) -> QuerySet[Entrant, Any]:
    return Entrant.objects.filter(competition=competition).values_list("seed", "player_id", "group")


@prepared
def rulings_in(competition: int) -> QuerySet[Ruling]:
    return Ruling.objects.filter(competition=competition)


@prepared
def players_in(competition: int) -> QuerySet[Player]:
    """Those who are entered or have a final result."""
    entered, counted = (
        model.objects.filter(competition=competition).order_by().values("player") for model in (Entrant, Total)
    )
    return Player.objects.filter(pk__in=entered.union(counted))


class Tournament:
    """Each part is read when it is first asked for."""

    def __init__(
        self,
        competition: Competition,
        *,
        ruleset: Ruleset | None = None,
        events: Sequence[Event] = (),
        rulings: Sequence[Ruling] | None = None,
        relabelled: Mapping[int, int] | None = None,
        until: datetime | None = None,
        provisional: bool = False,
    ) -> None:
        """`ruleset`, `events` and `rulings` stand in for what is stored, and in the field one id for another."""
        self.competition, self.ruleset = competition, ruleset or competition.rules
        self._events, self._rulings, self._labels = events, rulings, relabelled or {}
        self.counts = Counting(until, provisional)

    @classmethod
    def after(cls, change: Change) -> "Tournament":
        tournament = cls(
            change.competition,
            ruleset=change.ruleset,
            events=change.events,
            rulings=change.rulings if isinstance(change, ChangeWithRulings) else None,
            relabelled=change.relabelled,
        )
        if isinstance(change, Amendment):
            tournament.field, tournament.games = dict(change.field), list(change.games)
            tournament.players = dict(change.players)
        return tournament

    @property
    def is_knockout(self) -> bool:
        return self.ruleset.mode == Competition.Mode.KNOCKOUT

    @cached_property
    def results(self) -> Results:
        return Results(self.competition, self.ruleset, self._events, self.counts)

    @cached_property
    def field(self) -> dict[int, int | None]:
        """Each entrant's group, top seed first."""
        entrants = sorted(entrants_in(self.competition.pk))
        return {self._labels.get(player, player): group for _seed, player, group in entrants}

    @property
    def is_drawn(self) -> bool:
        return next(iter(self.field.values()), None) is not None

    @cached_property
    def players(self) -> dict[int, Player]:
        """The field, and without a draw anyone else who has a result or a fixture."""
        ids = set(self.field)
        if not self.is_drawn:
            ids.update(self.results.players, *(game.player_ids for game in self.games))
        return players_by_id(ids, players_in(self.competition.pk))

    @cached_property
    def groups(self) -> list[list[int]]:
        if not self.is_drawn:
            return [sorted(self.players, key=lambda pk: self.players[pk].key)]
        return [[pk for pk in self.field if self.field[pk] == group] for group in range(len({*self.field.values()}))]

    @cached_property
    def games(self) -> list[Game]:
        return self._with_restored(read_games(self.competition, self._events), self._events)

    def games_of(self, players: Collection[int]) -> list[Game]:
        if not players:
            return []
        if "games" in vars(self):
            return [game for game in self.games if any(pk in players for pk in game.player_ids)]
        stored_as = [*players, *(giver for giver, taker in self._labels.items() if taker in players)]
        theirs = Participant.objects.filter(competition=self.competition, player__in=stored_as)
        ids = sorted(set(theirs.values_list("event", flat=True)))
        games = [game for batch in batches(ids) for game in read_games(self.competition, self._events, event__in=batch)]
        return self._with_restored(games, [each for each in self._events if {*each.player_ids} & {*players}])

    def _with_restored(self, games: list[Game], events: Sequence[Event]) -> list[Game]:
        return with_restored(games, events) if events and self.is_drawn else games

    @cached_property
    def rulings(self) -> list[Ruling]:
        """Oldest first."""
        found = self._rulings
        if found is None:
            found = sorted(rulings_in(self.competition.pk), key=lambda each: (each.at, each.pk))
        return [each for each in found if self.counts.is_in_time(each.at)]

    def rulings_of(self, *kinds: str) -> list[Ruling]:
        return [each for each in self.rulings if each.kind in kinds]

    @cached_property
    def withdrawals(self) -> dict[int, Withdrawal]:
        return {
            each.player_id: Withdrawal.ANNUL if each.kind == Ruling.Kind.ANNUL else Withdrawal.FORFEIT_REST
            for each in self.rulings_of(*Ruling.WITHDRAWALS)
        }

    @cached_property
    def stand_ins(self) -> dict[int, int]:
        """Who took the place of each entrant who gave theirs up."""
        takers = {each.at: each.player_id for each in self.rulings_of(Ruling.Kind.STAND_IN)}
        return {each.player_id: takers[each.at] for each in self.rulings_of(Ruling.Kind.REPLACED) if each.at in takers}

    @cached_property
    def missed(self) -> dict[tuple[int, int], Ruling]:
        """Why an entrant misses a round, by their id and its number. It includes rounds that are not drawn yet."""
        return {(each.player_id, number): each for each in self.rulings for number in each.missed_rounds}

    def away_from(self, round: int) -> set[int]:
        """Those who are absent from a round, or had not entered yet."""
        return {pk for pk, number in self.missed if number == round}

    @cached_property
    def byes(self) -> list[Ruling]:
        """Someone who turns out to be absent loses theirs."""
        return [each for each in self.rulings_of(Ruling.Kind.BYE) if (each.player_id, each.number) not in self.missed]

    @cached_property
    def latest_round(self) -> int:
        return latest_round(self.competition)

    @cached_property
    def annulled(self) -> set[int]:
        return {pk for pk, how in self.withdrawals.items() if how == Withdrawal.ANNUL}

    def forfeiters(self, game: Game) -> list[int]:
        """Those who will not play this fixture, because they have withdrawn or are absent."""
        if not game.is_scheduled:
            return []
        return [pk for pk in game.player_ids if pk in self.withdrawals or self.is_absent_from(game, pk)]

    def is_absent_from(self, game: Game, player: int) -> bool:
        return (player, game.round) in self.missed

    def is_forfeited(self, game: Game) -> bool:
        return bool(self.forfeiters(game))

    @cached_property
    def seeds(self) -> list[int]:
        """A stand-in has the seed of the entrant whose place they took."""
        return [pk for pk in self.field if pk not in self.stand_ins.values()]

    @cached_property
    def nodes(self) -> dict[str, Node]:
        """A drawn bracket's shape, for which no match has to be read."""
        if not (self.is_knockout and self.is_drawn):
            return {}
        return {node.id: node for node in build_nodes(len(self.seeds), KnockoutSettings.of(self.ruleset))}

    @cached_property
    def bookings(self) -> dict[str, Booking]:
        return {each.node: each for each in self.competition.bookings.all()}

    @cached_property
    def knockout(self) -> Knockout:
        """It needs two entrants."""
        settings = KnockoutSettings.of(self.ruleset)
        return Knockout(self.seeds, settings, self.games, self.counts, list(self.withdrawals), self.stand_ins)

    @property
    def undone(self) -> list[Game]:
        """A knockout's results between entrants who no longer meet there."""
        return self.knockout.undone if self.nodes else []
