"""A championship or a bracket as it stands, as it stood, or as it would be after a change."""

from collections import Counter
from collections.abc import Collection, Mapping, Sequence
from datetime import datetime
from functools import cached_property
from itertools import groupby
from typing import NamedTuple

from league.models import Competition, Event, Match, Player, Ruling
from league.queries.history import ids_of
from league.rules.formats import Bracket, Decision, Node, Round, Status
from league.rules.formats.nodes import build_nodes
from league.rules.ruleset import Ruleset
from league.rules.tables import Ending, Record, Result, Row, Withdrawal, build_tables
from league.rules.unrated import is_double_forfeit
from ratings.events import Side, players_of

LIVE = (Event.Status.SCHEDULED, *Event.UNSETTLED, Event.Status.FINAL)


class Game(NamedTuple):
    """A match that is not void, with its fixture if it has one. Thousands of these are far lighter than models."""

    id: int
    status: str
    at: datetime
    sides: Sequence[Side]
    outcome_id: int | None
    round: int | None = None
    node: str | None = None
    starts_at: datetime | None = None

    @property
    def is_scheduled(self) -> bool:
        return self.status == Event.Status.SCHEDULED

    @property
    def player_ids(self) -> list[int]:
        return players_of(self.sides)

    @property
    def pairing(self) -> tuple[int, int]:
        return self.sides[0].players[0], self.sides[1].players[0]


class Tournament:
    def __init__(
        self,
        competition: Competition,
        *,
        ruleset: Ruleset | None = None,
        events: Sequence[Event] = (),
        rulings: Sequence[Ruling] | None = None,
        relabelled: Mapping[int, int] | None = None,
        until: datetime | None = None,
        counting: Collection[str] = (Event.Status.FINAL,),
    ) -> None:
        """`ruleset`, `events` and `rulings` stand in for what is stored, as does one player's id for another's."""
        self.competition, self.ruleset = competition, ruleset or competition.rules
        self._events, self._rulings, self._labels = events, rulings, relabelled or {}
        self._until, self._counting = until, counting

    @property
    def is_bracket(self) -> bool:
        return self.ruleset.mode == Competition.Mode.BRACKET

    @cached_property
    def field(self) -> dict[int, int | None]:
        """Each entrant's group, top seed first."""
        entrants = self.competition.entrants.order_by("seed").values_list("player_id", "group")
        return {self._labels.get(player, player): group for player, group in entrants}

    @property
    def is_drawn(self) -> bool:
        return next(iter(self.field.values()), None) is not None

    @cached_property
    def games(self) -> list[Game]:
        columns = (*Game._fields[:5], "fixture__round", "fixture__node", "fixture__starts_at")
        stored = Match.objects.filter(competition=self.competition, status__in=LIVE).order_by("pk")
        games = {row[0]: Game(*row) for row in stored.values_list(*columns)}
        for key, event in zip(ids_of(self._events), self._events, strict=True):
            fixture = games[key][5:] if key in games else ()
            games[key] = Game(key, event.status, event.at, event.sides, event.outcome_id, *fixture)
        # A drawn fixture whose match is voided is to be played again.
        return [
            game if game.status in LIVE else game._replace(status=Event.Status.SCHEDULED)
            for game in games.values()
            if game.status in LIVE or game.round or game.node
        ]

    def counts(self, game: Game) -> bool:
        return game.status in self._counting and (self._until is None or game.at <= self._until)

    @cached_property
    def rulings(self) -> list[Ruling]:
        """Oldest first."""
        found = list(self.competition.rulings.order_by("at", "pk") if self._rulings is None else self._rulings)
        for ruling in found:
            ruling.player_id = self._labels.get(ruling.player_id, ruling.player_id)
        return [each for each in found if self._until is None or each.at <= self._until]

    def rulings_of(self, *kinds: str) -> list[Ruling]:
        return [each for each in self.rulings if each.kind in kinds]

    @cached_property
    def withdrawals(self) -> dict[int, Withdrawal]:
        return {each.player_id: Withdrawal(each.kind) for each in self.rulings_of(*Ruling.WITHDRAWALS)}

    @cached_property
    def annulled(self) -> set[int]:
        return {pk for pk, how in self.withdrawals.items() if how == Withdrawal.ANNUL}

    @cached_property
    def players(self) -> dict[int, Player]:
        """The field, and anyone else with a result or a fixture."""
        games = (game for game in self.games if game.round is not None or self.counts(game))
        return Player.objects.in_bulk(
            {*self.field, *(pk for game in games for side in game.sides for pk in side.players)}
        )

    @cached_property
    def groups(self) -> list[list[int]]:
        if not self.is_drawn:
            return [sorted(self.players, key=lambda pk: self.players[pk].key)]
        return [[pk for pk in self.field if self.field[pk] == group] for group in range(len({*self.field.values()}))]

    @cached_property
    def record(self) -> Record:
        deductions: Counter[int] = Counter()
        for each in self.rulings_of(Ruling.Kind.DEDUCTION):
            deductions[each.player_id] += each.number
        drawings = groupby(self.rulings_of(Ruling.Kind.LOT), lambda lot: lot.at)
        return Record(
            results=[self._result(game) for game in self.games if self.counts(game)],
            groups=self.groups,
            unplayed=[game.pairing for game in self.games if self._is_awaited(game)],
            byes=[each.player_id for each in self.rulings_of(Ruling.Kind.BYE)],
            walkover=self.ruleset.outcomes[0],
            deductions=deductions,
            withdrawals=self.withdrawals,
            lots=[[lot.player_id for lot in sorted(lots, key=lambda lot: lot.number)] for _at, lots in drawings],
        )

    @cached_property
    def tables(self) -> list[list[Row]]:
        return build_tables(self.record, self.ruleset.championship)

    @property
    def unsplit_ties(self) -> list[list[int]]:
        """Each set of entrants who share a place in a table."""
        runs = (list(run) for table in self.tables for _rank, run in groupby(table, lambda row: row.rank))
        return [[row.entrant for row in run] for run in runs if run[0].level]

    @cached_property
    def drawn_rounds(self) -> list[Round]:
        """A Swiss so far."""
        byes = {each.number: each.player_id for each in self.rulings_of(Ruling.Kind.BYE)}
        pairings: dict[int, list[tuple[int, int]]] = {}
        for game in self.games:
            if game.round:
                pairings.setdefault(game.round, []).append(game.pairing)
        return [Round(pairings[number], byes.get(number)) for number in sorted(pairings)]

    @cached_property
    def nodes(self) -> dict[str, Node]:
        """A drawn bracket's shape, for which no match has to be read."""
        nodes = build_nodes(len(self.field), self.ruleset.bracket) if self.is_bracket and self.is_drawn else ()
        return {node.id: node for node in nodes}

    @cached_property
    def bracket(self) -> Bracket:
        """It needs two entrants."""
        decisions = {game.node: _decision(game.sides) for game in self.games if game.node and self.counts(game)}
        return Bracket(list(self.field), self.ruleset.bracket, decisions, list(self.withdrawals))

    @cached_property
    def lapsed(self) -> list[Game]:
        """A bracket's matches between entrants who no longer meet there."""
        return [game for game in self.games if game.node and not self._has_its_place(game.node, game.player_ids)]

    @property
    def undone(self) -> list[Game]:
        """Those of them that have a result, confirmed or not."""
        return [game for game in self.lapsed if not game.is_scheduled]

    def is_forfeited(self, game: Game) -> bool:
        """Whether a withdrawal means that this fixture will not be played."""
        return game.is_scheduled and not self.withdrawals.keys().isdisjoint(game.player_ids)

    def _has_its_place(self, node: str, entrants: list[int]) -> bool:
        tie = self.bracket.ties.get(node)
        return bool(tie and (tie.has_result or tie.status == Status.READY) and set(tie.entrants) == set(entrants))

    def _is_awaited(self, game: Game) -> bool:
        return game.round is not None and not self.counts(game) and len(game.player_ids) == 2

    def _result(self, game: Game) -> Result:
        outcome = self.ruleset.outcome(game.outcome_id or 0)
        ending = Ending.FORFEIT if outcome.is_forfeit else Ending.PLAYED
        return Result(game.id, game.sides, outcome, Ending.DOUBLE_FORFEIT if is_double_forfeit(game.sides) else ending)


def _decision(sides: Sequence[Side]) -> Decision:
    winner = next((side.players[0] for side in sides if side.place == 1), None)
    return Decision(frozenset(players_of(sides)), winner)
