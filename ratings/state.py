"""What the engine knows of a player between events, and the ledger entries that change it.

These tuples are stored by position: add fields at the end, with a default.
"""

from collections.abc import Mapping
from enum import IntEnum
from typing import NamedTuple

from ratings.events import DRAW, WIN

build = tuple.__new__
"""`build(Entry, values)` takes half the time of `Entry(*values)`, and a replay makes millions. It fills no defaults."""


class Comeback(NamedTuple):
    """Progress through the placement matches that follow a long absence."""

    rating_on_return: int
    played: int = 0
    opposition: float = 0
    """The sum of the opposing sides' mean ratings."""
    net_wins: int = 0
    adjusted: int = 0

    def after_match(self, opposing_mean: float, result: float) -> "Comeback":
        rating, played, opposition, net_wins, adjusted = self
        net_wins += (result > DRAW) - (result < DRAW)
        return build(Comeback, (rating, played + 1, opposition + opposing_mean, net_wins, adjusted))


class Memory(NamedTuple):
    """The part of a state that most systems never need, kept apart so that they never pay for it."""

    trail: tuple[int, ...] = ()
    """Ratings around the latest matches, oldest first, to tell a recent promotion under any tier thresholds."""
    comeback: Comeback | None = None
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

    def moved(self, change: int) -> "State":
        rating = self.rating + change
        return build(State, (rating, max(self.peak, rating), self.step + 1, *self[3:]))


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
