"""What is known of one player. `None` is not known."""

from collections.abc import Mapping, Sequence
from types import MappingProxyType
from typing import NamedTuple

from ratings.events import Side, duel_result
from ratings.state import Cause, Entry
from ratings.systems import System


class Game(NamedTuple):
    """One rated match as one player saw it. With three sides or more, the figures are means over their duels."""

    match: int
    at: float
    """Seconds since the epoch."""
    result: float
    expected: float
    change: int
    opposing_mean: float
    duels: tuple[tuple[int, float], ...]
    """Each opponent, and the result against them."""


class Link(NamedTuple):
    """Another account with the same identifier."""

    player: int
    age_days: float | None = None
    sanctioned: bool = False


class Evidence(NamedTuple):
    rating: int
    games: Sequence[Game] = ()
    """The latest ones, oldest first."""
    age_days: float | None = None
    minutes: float | None = None
    input_anomaly: float | None = None
    vpn: bool = False
    container: bool = False
    links: Mapping[str, Sequence[Link]] = MappingProxyType({})
    """By the kind of identifier."""


def game_of(
    player: int, match: int, at: float, sides: Sequence[Side], entries: Sequence[Entry], system: System
) -> Game:
    rated = {entry.player: entry for entry in entries if entry.cause == Cause.MATCH}
    means = {side: sum(rated[each].before.rating for each in side.players) / len(side.players) for side in sides}
    own = next(side for side in sides if player in side.players)
    others = [side for side in sides if side is not own]
    return Game(
        match,
        at,
        result=sum(duel_result(own, side) for side in others) / len(others),
        expected=sum(system.chance(means[own], means[side]) for side in others) / len(others),
        change=rated[player].change,
        opposing_mean=sum(means[side] for side in others) / len(others),
        duels=tuple((opponent, duel_result(own, side)) for side in others for opponent in side.players),
    )
