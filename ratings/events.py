"""The facts that ratings are computed from. A player is an id, and a day is `date.toordinal()`."""

from collections.abc import Mapping, Sequence
from typing import NamedTuple

WIN, DRAW, LOSS = 1.0, 0.5, 0.0


class Side(NamedTuple):
    players: tuple[int, ...]
    place: int
    score: int | None = None


class Statistics(NamedTuple):
    """What a game reported about one player in one match. `None` was not reported."""

    kd: float | None = None
    objective: float | None = None
    ping: float | None = None
    disconnected: bool = False
    party: int | None = None
    """Players who queued together share a number."""


class Match(NamedTuple):
    id: int
    day: int
    sides: Sequence[Side]
    multiplier: float = 1
    """The outcome type's, or 0 if that does not count for rating."""
    statistics: Mapping[int, Statistics] | None = None
    reversed: bool = False
    """Whether a `Reversal` of this match follows."""


class Adjustment(NamedTuple):
    id: int
    player: int
    amount: int


class Reversal(NamedTuple):
    """Hands back what a match changed. It holds no amount, so it stays right when earlier history is corrected."""

    id: int
    match: int
    sides: Sequence[Side]


class QueueDay(NamedTuple):
    """The player sat in a queue on this day, so it is not an idle one."""

    id: int
    player: int
    day: int


class Freeze(NamedTuple):
    """The player's gains are discarded on days before `until`. It replaces any earlier freeze, so 0 ends one."""

    id: int
    player: int
    until: int
    ends_tier_protection: bool = False


class Reset(NamedTuple):
    """The player goes back to the base rating, and into placement."""

    id: int
    player: int


Event = Match | Adjustment | Reversal | QueueDay | Freeze | Reset


def duel_result(own: Side, other: Side) -> float:
    return WIN if own.place < other.place else LOSS if own.place > other.place else DRAW


def results(sides: Sequence[Side]) -> Sequence[float]:
    """What each side's record shows: sole first is a win, shared first a draw, anything else a loss."""
    if len(sides) == 2:
        first = duel_result(sides[0], sides[1])
        return first, WIN - first
    places = [side.place for side in sides]
    best = min(places)
    top = WIN if places.count(best) == 1 else DRAW
    return [top if place == best else LOSS for place in places]


def places_from_scores(scores: Sequence[int]) -> list[int]:
    return [1 + sum(other > score for other in scores) for score in scores]


def players_of(sides: Sequence[Side]) -> list[int]:
    return [player for side in sides for player in side.players]
