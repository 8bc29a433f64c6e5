"""The interface of a rating system, and the behaviour and arithmetic that all of them share."""

from abc import ABC, abstractmethod
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from math import floor
from statistics import median
from typing import Any, ClassVar, NamedTuple

from ratings.errors import Refused
from ratings.events import Adjustment, Match, QueueDay, Side, check_sides, results
from ratings.settings import Configurable
from ratings.state import BY_MATCH, Cause, Entry, State, States, build, mean_rating
from ratings.translation import gettext as _

Move = tuple[Any, ...]
"""A `NamedTuple` of a player's `change` and `k`, and then the system's working. The API gives its fields by name."""

MAX_RATING = 1_000_000
NO_LIMIT = 1_000_000
"""As a season's limit on decay."""

K_VALUES = (8, 12, 16, 20, 24, 28, 32, 40, 48, 64, 80, 96, 128)
PLACEMENT_VALUES = (0, 3, 5, 10, 20)

# K 15 at 5–1 between equals is exactly 12.5, which floats make 12.499…, so anything this close counts as equal.
TOLERANCE = 1e-9

# 10 ** 300 is still a float, and 1 / (1 + 10 ** 300) is as good as no chance at all.
_LARGEST_EXPONENT = 300.0


def round_half_up(value: float) -> int:
    return floor(value + 0.5 + TOLERANCE)


def expected_score(own: float, other: float, deviation: float = 400) -> float:
    exponent = (other - own) / deviation
    odds: float = 10.0 ** (exponent if exponent < _LARGEST_EXPONENT else _LARGEST_EXPONENT)
    return 1.0 / (1.0 + odds)


def round_to_total(values: Sequence[float], total: int, precedence: Sequence[int]) -> list[int]:
    """Round by the largest-remainder method. Of equal remainders, the lowest `precedence` is rounded up first."""
    wholes = [floor(value + TOLERANCE) for value in values]
    missing = total - sum(wholes)
    if not missing:
        return wholes
    remainders = [value - whole for value, whole in zip(values, wholes, strict=True)]
    cutoff = sorted(remainders)[-missing]
    claims = [
        (remainder <= cutoff + TOLERANCE, precedence[index], index)
        for index, remainder in enumerate(remainders)
        if remainder >= cutoff - TOLERANCE
    ]
    for _tied, _precedence, index in sorted(claims)[:missing]:
        wholes[index] += 1
    return wholes


def split(total: int, weights: Sequence[float], precedence: Sequence[int]) -> list[int]:
    """Divide `total` into whole parts in proportion to `weights`."""
    if not total % len(weights) and weights.count(weights[0]) == len(weights):
        return [total // len(weights)] * len(weights)
    unit = total / sum(weights)
    return round_to_total([weight * unit for weight in weights], total, precedence)


def home_of(sides: Sequence[Side]) -> int:
    """The `home` of the side that is named first: 1, or 0 on neutral ground and among more than two sides."""
    details = sides[0].details
    return 0 if len(sides) > 2 or (details and details.neutral) else 1


class Chances(NamedTuple):
    win: float
    draw: float
    loss: float

    @property
    def expected(self) -> float:
        """The expected score, in which a draw is half a win."""
        return self.win + self.draw / 2


class Doubt(NamedTuple):
    """How far a setting's best value usually is from its default: by a factor, or by an amount."""

    factor: float = 1
    amount: float = 0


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
        decayed = state.memory.decayed if state.memory else 0
        return min(state.rating, self.limit, self.season_limit - decayed, days * self.per_day)

    def charge(self, state: State, cost: int) -> State:
        """Decay is only counted under a limit, so that a ledger from before limits existed still equals its replay."""
        return state.moved(-cost) if self.season_limit == NO_LIMIT else state.after_decay(cost)


@dataclass(frozen=True)
class System(Configurable, ABC):
    """A system's fields are its settings. Its other attributes say which shared rules apply to it.

    To remember more of a player than a `State` holds, declare a `NamedTuple` of numbers. Extend `play` to keep it with
    `State.remembering`, and read it with `State.recall`.
    """

    name: ClassVar[str]
    position: ClassVar[int] = 100
    """Where it comes in lists of the systems."""
    candidate_values: ClassVar[Mapping[str, Sequence[float]]] = {}
    """What a search for settings tries. Leave out those that decide which results are allowed."""
    doubts: ClassVar[Mapping[str, Doubt]] = {}
    """The settings that it fits to a history instead, which is much quicker. They must move its chances smoothly."""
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
    def searched_settings(self) -> Sequence[str]:
        return [*self.candidate_values, *self.doubts]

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

    @property
    def tier_thresholds(self) -> Sequence[int]:
        """Where the five usual tiers start."""
        return [self.base + offset for offset in (-300, -100, 100, 300, 500)]

    @property
    def matches_to_be_carried(self) -> int:
        return 0 if self.carries_everyone else max(1, self.matches_to_place)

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

    def chance(self, own: Sequence[State], other: Sequence[State]) -> float:
        """The expected score of one side against another, from their players' states."""
        return expected_score(mean_rating(own), mean_rating(other))

    def chances(self, own: Sequence[State], other: Sequence[State], *, day: int, home: int = 0) -> Chances:
        """What the system predicts for a match on `day`, from the players' stored states.

        `home` is 1 if `own` is named first, -1 if `other` is, and 0 on neutral ground or if that is not known. Elo
        predicts only an expected score, so it gives a draw no chance of its own.
        """
        if self.decay:
            own, other = ([self.state_on(day, state) for state in side] for side in (own, other))
        expected = self.chance(own, other)
        return build(Chances, (expected, 0, 1 - expected))

    def deviation(self, state: State, day: int) -> int | None:
        """How far the rating may be from the truth on `day`, as a standard deviation, if the system knows."""
        return None

    def placement(self, state: State) -> Placement | None:
        played, needed = state.played_since_reset, self.matches_to_place
        return Placement(played, needed) if played < needed else None

    def rating_on(self, day: int, state: State) -> int:
        """The rating as shown on `day`, which counts decay that has not reached the ledger yet."""
        decay = self.decay
        return state.rating - decay.cost(state, day) if decay and state.played else state.rating

    def state_on(self, day: int, state: State) -> State:
        rating = self.rating_on(day, state)
        return state if rating == state.rating else state._replace(rating=rating)

    def play(self, match: Match, states: States) -> list[Entry]:
        moves = iter(self.work_out(match, states)) if match.multiplier else None
        entries = []
        for side, result in zip(match.sides, results(match.sides)):  # noqa: B905
            for player in side.players:
                move = next(moves) if moves else (0, 0)
                before, change = states[player], move[0]
                if memory := before.memory:
                    change = min(change, 0) if before.is_frozen(match.day) else change
                    memory = memory.on(match.day)
                entries.append(build(Entry, (player, before, change, move[1], BY_MATCH)))
                states[player] = before.after_match(change, result, match.day, memory)
        return entries

    def play_duel(self, match: Match, states: States) -> float:
        """Predict a rated match of two sides, and then `play` it. It gives the first side's expected score."""
        own, other = ([states[player] for player in side.players] for side in match.sides)
        chances = self.chances(own, other, day=match.day, home=home_of(match.sides))
        self.play(match, states)
        return chances.expected

    def adjust(self, adjustment: Adjustment, states: States) -> list[Entry]:
        before = states[adjustment.player]
        # A reversal can leave a rating under the floor; an adjustment must not lift it there for free.
        lowest = min(self.lowest_rating, before.rating)
        change = min(max(before.rating + adjustment.amount, lowest), self.highest_rating) - before.rating
        states[adjustment.player] = before.moved(change)
        return [Entry(adjustment.player, before, change, cause=Cause.ADJUSTMENT)]

    def sit_in_queue(self, queued: QueueDay, states: States) -> list[Entry]:
        """Record a day in a queue.

        It moves no rating, but needs an entry, as a replay resumes from a player's next one.
        """
        before = states[queued.player]
        states[queued.player] = before.moved(0)
        return [Entry(queued.player, before, 0, cause=Cause.QUEUE_DAY)]

    def carry_over(self, final: Mapping[int, State], target: "System", soft_reset: float) -> dict[int, int]:
        """Starting ratings for a new season. They keep the fraction `soft_reset` of their distance from the middle."""
        if not target.can_carry_over:
            message = _("The %(name)s system starts everyone afresh, so it has no carry-over.")
            raise Refused(message % {"name": target.name})
        needed = self.matches_to_be_carried
        ratings = {player: state.rating for player, state in final.items() if state.played_since_reset >= needed}
        middle = median(ratings.values()) if ratings and not self.carries_everyone else self.base
        return {
            player: min(max(1, round_half_up(target.base + (rating - middle) * soft_reset)), target.highest_rating)
            for player, rating in ratings.items()
        }
