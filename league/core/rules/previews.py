"""A change and what it would do, as plain values that can wait in the database.

Players are named by id only, so that anonymising one leaves no name behind here.
"""

from datetime import datetime
from typing import NamedTuple

from league.core.rules.results import Sides, StatisticsByPlayer
from league.core.rules.ruleset import Ruleset


class Position(NamedTuple):
    player: int
    rating: int
    rank: int | None


class Move(NamedTuple):
    """Either is `None` for someone who is not in that table."""

    old: Position | None
    new: Position | None

    @property
    def latest(self) -> Position:
        position = self.new or self.old
        assert position
        return position

    @property
    def points(self) -> int | None:
        return self.new.rating - self.old.rating if self.old and self.new else None

    @property
    def places(self) -> int | None:
        return self.old.rank - self.new.rank if self.old and self.old.rank and self.new and self.new.rank else None


class Moves(NamedTuple):
    largest: list[Move]
    """In the new table's order, and then those who would leave it."""
    total: int


def moves_between(old: list[Position], new: list[Position]) -> list[Move]:
    """Those whose rating or rank differs, in the new table's order, and then those who have left it."""
    left = {position.player: position for position in old}
    moves = [Move(left.pop(each.player, None), each) for each in new] + [Move(each, None) for each in left.values()]
    return [move for move in moves if move.old != move.new]


class EventFacts(NamedTuple):
    id: int | None
    kind: str
    status: str
    at: datetime
    day: int
    outcome_id: int | None
    sides: Sides
    statistics: StatisticsByPlayer | None
    amount: int | None
    reverses: int | None
    origin: int | None = None


class StoredChange(NamedTuple):
    """What a `Change` for a ladder holds."""

    events: list[EventFacts]
    ruleset: Ruleset | None
    starts: dict[int, int] | None
    relabelled: dict[int, int] | None
    undoing: int | None


class Gain(NamedTuple):
    """What the first proposed event adds to a player's rating."""

    player: int
    before: int
    delta: int
    comeback: int = 0
    """The part of it that comes from completing their comeback after an absence."""


class StoredPreview(NamedTuple):
    moves: Moves
    changes: list[Gain]
