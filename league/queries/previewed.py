"""A forecast with its players looked up, as pages and the API show it."""

from collections.abc import Iterable
from dataclasses import dataclass, field
from typing import NamedTuple

from league.models import Player
from league.rules.rehearsal import Forecast
from league.rules.shifts import Position


class Change(NamedTuple):
    player: Player
    before: int
    delta: int
    comeback: int = 0
    """The part of `delta` that comes from ending their placement after an absence."""

    @property
    def after(self) -> int:
        return self.before + self.delta

    @property
    def from_match(self) -> int:
        return self.delta - self.comeback


class Move(NamedTuple):
    """A `Shift`, with its player."""

    player: Player
    old: Position | None
    new: Position | None
    points: int | None
    places: int | None


@dataclass
class Preview:
    moves: list[Move]
    """The largest, in the new table's order."""
    changes: list[Change] = field(default_factory=list)
    """What the proposal's subject itself would do."""
    left_out: int = 0
    """How many others' rating or rank would differ."""
    undone: list[int] = field(default_factory=list)
    """A bracket's later matches, which would have to be voided."""

    @classmethod
    def of(cls, forecast: Forecast, undone: Iterable[int] = ()) -> "Preview":
        """A player who has been deleted since the forecast was made is passed over."""
        (largest, total), own = forecast
        players = Player.objects.in_bulk({*(each.latest.player for each in largest), *(each.player for each in own)})
        shifts = [each for each in largest if each.latest.player in players]
        moves = [Move(players[each.latest.player], *each, each.points, each.places) for each in shifts]
        changes = [Change(players[pk], *figures) for pk, *figures in own if pk in players]
        return cls(moves, changes, total - len(moves), list(undone))
