"""What a change would do, worked out by the fold that will later do it."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from typing import NamedTuple

from django.utils import timezone

from league.db.reading import snapshot
from league.models import Competition, Event, Player, Ruling
from league.models.recalculation import BEGINNING
from league.queries.boards import board_of
from league.queries.cascade import Fold
from league.queries.history import for_engine, ids_of
from league.queries.standings import Row, table_of
from league.queries.states import lineup_at
from league.queries.tournaments.placings import Placings
from league.queries.tournaments.state import Tournament
from league.rules.ruleset import Ruleset
from ratings import ENGINE_VERSION
from ratings.replay import apply
from ratings.state import Cause, Entry


@dataclass(frozen=True)
class Proposal:
    """A checked change that has not been saved."""

    competition: Competition
    events: Sequence[Event] = ()
    """New events, and changed copies of stored ones."""
    ruleset: Ruleset | None = None
    starts: Mapping[int, int] | None = None
    """All starting ratings, if any would differ."""
    rulings: Sequence[Ruling] | None = None
    """All of a tournament's rulings, if any would differ."""
    relabelled: Mapping[int, int] | None = None
    """In a merge, the id that takes over another's place in a tournament."""


class Change(NamedTuple):
    player: Player
    before: int
    delta: int

    @property
    def after(self) -> int:
        return self.before + self.delta


class Move(NamedTuple):
    """A player's row now and after the change. Either is `None` if they are not in that table."""

    player: Player
    old: Row | None
    new: Row | None

    @property
    def points(self) -> int | None:
        return self.new.rating - self.old.rating if self.old and self.new else None

    @property
    def places(self) -> int | None:
        return self.old.rank - self.new.rank if self.old and self.old.rank and self.new and self.new.rank else None


@dataclass
class Preview:
    moves: list[Move]
    """Everyone whose rating or rank would differ, in the new table's order."""
    changes: list[Change] = field(default_factory=list)
    """What the first proposed event itself would do."""
    undone: list[int] = field(default_factory=list)
    """A bracket's later matches, which would have to be voided."""


def match_changes(proposal: Proposal) -> list[Change]:
    """What the proposal's first event would do to its own players. Unlike `who_would_move`, it reads only them."""
    competition, [event, *others] = proposal.competition, proposal.events
    with snapshot():
        competition.refresh_from_db()
        stored = event.pk and Event.objects.filter(pk=event.pk, status__in=Event.COUNTED).exists()
        if stored or others or competition.recalculating or not competition.is_rated:
            return who_would_move(proposal).changes
        lineup = lineup_at(competition, event.player_ids, event.at, event.pk)
    entries = apply(competition.ruleset.engine, for_engine(event, competition.ruleset), lineup.states)
    return _changes(entries, lineup.players)


def who_would_move(proposal: Proposal) -> Preview:
    """Compare the published table with the one that would follow, any recalculation already owed included."""
    competition = proposal.competition
    with snapshot():
        competition.refresh_from_db()
        if not competition.is_rated:
            return _tournament_preview(proposal)
        fold = fold_with(proposal)
        first = ids_of([event for event in proposal.events[:1] if not event.is_void])
        own = [entry for row, entries in fold if entries and row[0] in first for entry in entries]
        moves = moves_to(competition, table_of(competition, fold.states, ruleset=fold.ruleset))
        changes = _changes(own, Player.objects.in_bulk({entry.player for entry in own}))
    return Preview(moves, changes)


def moves_to(competition: Competition, new: Sequence[Row]) -> list[Move]:
    """How a table differs from the published one."""
    old = {row.player.pk: row for row in board_of(competition)}
    moves = [Move(row.player, old.pop(row.player.pk, None), row) for row in new]
    moves += [Move(row.player, row, None) for row in old.values()]
    return [move for move in moves if _position(move.old) != _position(move.new)]


def fold_with(proposal: Proposal) -> Fold:
    """A fold from the earliest point that the proposal, or work already owed, makes stale."""
    competition = proposal.competition
    if proposal.ruleset or proposal.starts is not None or competition.engine_version != ENGINE_VERSION:
        since = BEGINNING
    else:
        stored = Event.objects.only("at").in_bulk([event.pk for event in proposal.events if event.pk])
        times = [event.at for event in (*proposal.events, *stored.values())]
        since = min([*times, competition.owed.since] if competition.owed else times, default=timezone.now())
    ruleset = proposal.ruleset or competition.next_rules
    return Fold(competition, since, ruleset=ruleset, events=proposal.events, starts=proposal.starts)


def _tournament_preview(proposal: Proposal) -> Preview:
    competition = proposal.competition
    after = Tournament(
        competition,
        ruleset=proposal.ruleset,
        events=proposal.events,
        rulings=proposal.rulings,
        relabelled=proposal.relabelled,
    )
    moves = moves_to(competition, table := Placings(after)[:])
    new = {row.player.pk: row.rating for row in table}
    old = new | {move.player.pk: move.old.rating if move.old else 0 for move in moves}
    own = [pk for event in proposal.events[:1] for pk in event.player_ids]
    players = Player.objects.in_bulk(own)
    changes = [Change(players[pk], old.get(pk, 0), new.get(pk, 0) - old.get(pk, 0)) for pk in own]
    return Preview(moves, changes, [game.id for game in after.undone])


def _changes(entries: Sequence[Entry], players: Mapping[int, Player]) -> list[Change]:
    """One line a player. Decay is already in the rating that they see, so it is no part of the change."""
    changes: dict[int, Change] = {}
    for entry in entries:
        if entry.cause != Cause.DECAY:
            so_far = changes.get(entry.player) or Change(players[entry.player], entry.before.rating, 0)
            changes[entry.player] = so_far._replace(delta=so_far.delta + entry.change)
    return list(changes.values())


def _position(row: Row | None) -> tuple[int, int | None] | None:
    return (row.rating, row.rank) if row else None
