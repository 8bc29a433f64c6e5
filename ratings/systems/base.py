"""The interface of a rating system, and the behaviour that all of them share."""

from abc import ABC, abstractmethod
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any, ClassVar, NamedTuple

from ratings.arithmetic import expected_score
from ratings.errors import Refused
from ratings.events import Adjustment, Match, QueueDay, Side, results
from ratings.penalties import memory_on
from ratings.settings import Configurable
from ratings.state import BY_MATCH, Cause, Entry, State, States, build
from ratings.translation import gettext as _
from ratings.validity import check_sides

Move = tuple[Any, ...]
"""A player's change and K, followed by whatever else the system shows as its working."""

MAX_RATING = 1_000_000
NO_LIMIT = 1_000_000
"""As a season's limit on decay."""


class Placement(NamedTuple):
    played: int
    needed: int


class Decay(NamedTuple):
    grace_days: int
    per_day: int
    limit: int
    season_limit: int

    def cost(self, state: State, day: int) -> int:
        if (days := state.idle_days(day) - self.grace_days) <= 0:
            return 0
        return min(state.rating, self.limit, self.season_limit - state.remembered.decayed, days * self.per_day)

    def charge(self, state: State, cost: int) -> State:
        """Without a limit no count is kept, so a ledger from before there were limits still equals its replay."""
        state, memory = state.moved(-cost), state.remembered
        if self.season_limit == NO_LIMIT:
            return state
        return state._replace(memory=memory._replace(decayed=memory.decayed + cost))


@dataclass(frozen=True)
class System(Configurable, ABC):
    """A system's fields are its settings. Its other attributes say which shared rules apply to it."""

    name: ClassVar[str]
    default_entrants: ClassVar[str] = "players"
    takes_statistics: ClassVar[bool] = False
    voids_by_reversal: ClassVar[bool] = False
    can_carry_over: ClassVar[bool] = True
    carries_everyone: ClassVar[bool] = False
    needs_scores: ClassVar[bool] = False

    base: int

    @abstractmethod
    def work_out(self, match: Match, states: States) -> Sequence[Move]:
        """Each player's move with its working, in the order entered, from the states before the match."""

    @property
    @abstractmethod
    def lowest_rating(self) -> int: ...

    @property
    def highest_rating(self) -> int:
        return MAX_RATING

    @property
    def matches_to_place(self) -> int:
        return 0

    @property
    def decay(self) -> Decay | None:
        return None

    @property
    def allows_draws(self) -> bool:
        return False

    @property
    def allows_uneven_sides(self) -> bool:
        return False

    @property
    def most_sides(self) -> int:
        return 2

    def check(self, sides: Sequence[Side], multiplier: float = 1) -> None:
        """Refuse a result that this system cannot rate. With a `multiplier` of 0, it moves nobody."""
        if len(sides) > self.most_sides:
            raise Refused(
                _("These rules allow at most %(most_sides)s sides in a match.") % {"most_sides": self.most_sides}
            )
        check_sides(sides)
        if not self.allows_uneven_sides and len({len(side.players) for side in sides}) > 1:
            raise Refused(_("These rules need the same number of players on each side."))
        if not self.allows_draws and len({side.place for side in sides}) < len(sides):
            raise Refused(_("These rules do not allow a draw."))

    def chance(self, own: float, other: float) -> float:
        return expected_score(own, other)

    def placement(self, state: State) -> Placement | None:
        played, needed = state.played_since_reset, self.matches_to_place
        return Placement(played, needed) if played < needed else None

    def rating_on(self, day: int, state: State) -> int:
        """The rating as shown on `day`, which counts decay that has not reached the ledger yet."""
        decay = self.decay
        return state.rating - decay.cost(state, day) if decay and state.played else state.rating

    def play(self, match: Match, states: States) -> list[Entry]:
        moves = iter(self.work_out(match, states)) if match.multiplier else None
        entries = []
        for side, result in zip(match.sides, results(match.sides)):  # noqa: B905
            for player in side.players:
                move = next(moves) if moves else (0, 0)
                before, change = states[player], move[0]
                if memory := before.memory:
                    change = min(change, 0) if before.is_frozen(match.day) else change
                    memory = memory_on(match.day, before)
                entries.append(build(Entry, (player, before, change, move[1], BY_MATCH)))
                states[player] = before.after_match(change, result, match.day, memory)
        return entries

    def adjust(self, adjustment: Adjustment, states: States) -> list[Entry]:
        before = states[adjustment.player]
        # A reversal can leave a rating under the floor; an adjustment must not lift it there for free.
        lowest = min(self.lowest_rating, before.rating)
        change = min(max(before.rating + adjustment.amount, lowest), self.highest_rating) - before.rating
        states[adjustment.player] = before.moved(change)
        return [Entry(adjustment.player, before, change, cause=Cause.ADJUSTMENT)]

    def sit_in_queue(self, queued: QueueDay, states: States) -> list[Entry]:
        """It moves no rating, but has an entry all the same: a fold resumes from a player's next entry."""
        before = states[queued.player]
        states[queued.player] = before.moved(0)
        return [Entry(queued.player, before, 0, cause=Cause.QUEUE_DAY)]
