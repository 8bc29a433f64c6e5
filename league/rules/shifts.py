"""How a player's row differs between two tables. Players are named by id only, so anonymising reaches what is kept."""

from typing import NamedTuple


class Position(NamedTuple):
    player: int
    rating: int
    rank: int | None


class Shift(NamedTuple):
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


class Shifts(NamedTuple):
    largest: list[Shift]
    """In the new table's order, and then those who would leave it."""
    total: int


def shifts_between(old: list[Position], new: list[Position]) -> list[Shift]:
    """Those whose rating or rank differs, in the new table's order, and then those who have left it."""
    left = {position.player: position for position in old}
    shifts = [Shift(left.pop(each.player, None), each) for each in new] + [Shift(each, None) for each in left.values()]
    return [shift for shift in shifts if shift.old != shift.new]
