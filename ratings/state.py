"""What the engine knows of a player between events, and the ledger entries that change it.

These tuples are stored by position: add fields at the end, with a default.
"""

from collections.abc import Callable, Mapping, Sequence
from enum import IntEnum
from typing import NamedTuple, TypeVar

from ratings.events import DRAW, WIN

build = tuple.__new__
"""`build(Entry, values)` takes half the time of `Entry(*values)`, and a replay makes millions. It fills no defaults."""

OwnMemory = tuple[bool | int | float, ...]
"""What one system remembers of a player: a `NamedTuple` of numbers, which it declares and only it reads."""
Shape = TypeVar("Shape", bound=OwnMemory)


class Memory(NamedTuple):
    """The part of a state that most systems never need, kept apart so that they never pay for it."""

    trail: tuple[int, ...] = ()
    """Ratings around the latest matches, oldest first, to tell a recent promotion under any tier thresholds."""
    own: OwnMemory | None = None
    """It is stored as bare numbers, so read it with `State.recall`. A reset forgets it."""
    awaiting_reversal: tuple[tuple[int, int], ...] = ()
    """Voided matches whose change has yet to be handed back, as (match, change)."""
    queued_days: int = 0
    """On how many days since their last match they sat in a queue."""
    last_queued: int = 0
    frozen_until: int = 0
    """The first day on which their gains count again."""
    played_before_reset: int = 0
    decayed: int = 0
    """What absence has cost them this season, if there is a limit to that."""

    def after_match(self, trail: tuple[int, ...], own: OwnMemory | None) -> "Memory":
        """A match ends an absence, so its days in a queue are forgotten."""
        _, _, awaiting_reversal, _, _, frozen_until, played_before_reset, decayed = self
        return build(Memory, (trail, own, awaiting_reversal, 0, 0, frozen_until, played_before_reset, decayed))

    def on(self, day: int) -> "Memory | None":
        """Drop a freeze that has run out, so that the player's matches are as quick to rate as anyone's again."""
        return (self._replace(frozen_until=0) if self.frozen_until <= day else self).or_none()

    def or_none(self) -> "Memory | None":
        return None if self == NO_MEMORY else self


NO_MEMORY = Memory()


class State(NamedTuple):
    rating: int
    peak: int
    step: int = 0
    """How many ledger entries led here. It orders a player's entries even after their matches were moved in time."""
    played: int = 0
    won: int = 0
    drawn: int = 0
    streak: int = 0
    """Straight wins, or straight losses if negative."""
    last_day: int = 0
    memory: Memory | None = None

    @property
    def lost(self) -> int:
        return self.played - self.won - self.drawn

    @property
    def remembered(self) -> Memory:
        return self.memory or NO_MEMORY

    def recall(self, shape: Callable[..., Shape]) -> Shape | None:
        """The system's own memory, in the `shape` in which it was kept."""
        return shape(*self.memory.own) if self.memory and self.memory.own else None

    def remembering(self, own: OwnMemory | None) -> "State":
        return self._replace(memory=self.remembered._replace(own=own))

    @property
    def played_since_reset(self) -> int:
        return max(0, self.played - self.memory.played_before_reset) if self.memory else self.played

    def is_frozen(self, day: int) -> bool:
        return self.memory is not None and day < self.memory.frozen_until

    def idle_days(self, day: int) -> int:
        return day - self.last_day - (self.memory.queued_days if self.memory else 0)

    def after_match(self, change: int, result: float, day: int, memory: Memory | None) -> "State":
        rating, peak, step, played, won, drawn, streak, _, _ = self
        rating += change
        if result == WIN:
            won += 1
            streak = streak + 1 if streak > 0 else 1
        elif result == DRAW:
            drawn += 1
            streak = 0
        else:
            streak = streak - 1 if streak < 0 else -1
        if rating > peak:
            peak = rating
        return build(State, (rating, peak, step + 1, played + 1, won, drawn, streak, day, memory))

    def after_decay(self, cost: int) -> "State":
        rating, peak, step, played, won, drawn, streak, last_day, memory = self.moved(-cost)
        memory = memory or NO_MEMORY
        memory = memory._replace(decayed=memory.decayed + cost)
        return build(State, (rating, peak, step, played, won, drawn, streak, last_day, memory))

    def moved(self, change: int) -> "State":
        rating = self.rating + change
        return build(State, (rating, rating if rating > self.peak else self.peak, self.step + 1, *self[3:]))


def mean_rating(side: Sequence[State]) -> float:
    return side[0].rating if len(side) == 1 else sum([state.rating for state in side]) / len(side)


class Cause(IntEnum):
    MATCH = 0
    ADJUSTMENT = 1
    REVERSAL = 2
    DECAY = 3
    COMEBACK = 4
    QUEUE_DAY = 5
    FREEZE = 6
    RESET = 7


# Looking a member up on its enum is slow enough to show in a replay.
BY_MATCH, BY_DECAY = Cause.MATCH, Cause.DECAY


class Entry(NamedTuple):
    """One change to one player. It holds their whole state before, so a fold can resume from anywhere."""

    player: int
    before: State
    change: int
    k: float = 0
    cause: Cause = Cause.MATCH

    @property
    def after(self) -> int:
        return self.before.rating + self.change


class States(dict[int, State]):
    """Players' states, in which a newcomer has their starting rating, else `base`."""

    def __init__(self, base: int, starting_ratings: Mapping[int, int] | None = None) -> None:
        self.base = base
        self.starting_ratings = starting_ratings or {}

    def __missing__(self, player: int) -> State:
        rating = self.starting_ratings.get(player, self.base)
        return State(rating, peak=rating)

    def mean(self, players: tuple[int, ...]) -> float:
        if len(players) == 1:
            return self[players[0]].rating
        return sum([self[player].rating for player in players]) / len(players)
