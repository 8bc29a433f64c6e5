"""When a result that a player reported becomes final. A side is its index in the match."""

from collections.abc import Collection, Sequence
from datetime import timedelta

from ratings.events import Side

LONGEST_BACKDATING = timedelta(hours=48)
TIME_TO_TAKE_BACK = timedelta(minutes=15)
"""For a result that came by the reporting link and counted at once, which its sender may have no way to contest."""
SAME_SITTING = timedelta(hours=1)
"""The same result twice within this time may well be one match."""

ASKS_OPPONENTS = ("instant", "auto", "strict")
HAS_TIMER = ("instant", "auto")
"""Nothing waits under `instant`, except what was reported before the competition changed to it."""


def is_agreed(confirmation: str, sides: int, agreeing: int) -> bool:
    """The reporter's side is among those agreeing.

    Nobody knows who sent a result through the reporting link, so there no side is, and it takes two to confirm.
    """
    needed = {"instant": 0, "auto": 2, "strict": max(2, sides // 2 + 1)}
    return confirmation in needed and agreeing >= needed[confirmation]


def side_to_confirm(own: Sequence[int], agreeing: Collection[int]) -> int | None:
    """The side that a user can confirm for. Someone on both rosters cannot confirm what a teammate agreed to."""
    return own[0] if own and set(own).isdisjoint(agreeing) else None


def line_ups(sides: Sequence[Side]) -> set[frozenset[int]]:
    return {frozenset(side.players) for side in sides}


def is_same_result(one: Sequence[Side], other: Sequence[Side]) -> bool:
    """Whatever the order of the sides. A result without scores agrees with any score, and one without sets with any."""
    theirs = {frozenset(side.players): side for side in other}
    pairs = ((side, theirs[frozenset(side.players)]) for side in one)
    return line_ups(one) == line_ups(other) and all(
        a.place == b.place and _agree(a.score, b.score) and _agree(_sets(a), _sets(b)) for a, b in pairs
    )


def _agree(one: object, other: object) -> bool:
    return one == other or None in (one, other)


def _sets(side: Side) -> tuple[int, ...] | None:
    return (side.details and side.details.sets) or None
