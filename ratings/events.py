"""The facts that ratings are computed from, and what must hold of any result.

A player is an id, and a day is `date.toordinal()`.
"""

from collections.abc import Mapping, Sequence
from typing import NamedTuple

from ratings.errors import Refused
from ratings.translation import gettext as _
from ratings.translation import grouped

WIN, DRAW, LOSS = 1.0, 0.5, 0.0

MAX_SIDES = 50
MAX_SIDE_SIZE = 100
MAX_SCORE = 1_000_000_000
TIEBREAK_TO, MATCH_TIEBREAK_TO = 7, 10
STATISTIC_LIMITS = {"kd": 1000, "objective": 100, "ping": 60_000, "party": 1000}


Score = int | float
"""A number with at most three decimals. A whole one is always an `int`: see `exact`."""


class Details(NamedTuple):
    """What is known of one side's match beyond its score. It is stored by position: add fields at the end."""

    sets: tuple[int, ...] = ()
    """Its games or points in each set. Its score is the number of sets that it won."""
    tiebreaks: tuple[int | None, ...] = ()
    """Its points in each set's tie-break, where they are known."""
    penalties: int | None = None
    extra_time: bool = False
    neutral: bool = False
    """It played on neutral ground, so neither side was at home."""


NO_DETAILS = Details()


class Side(NamedTuple):
    players: tuple[int, ...]
    place: int
    score: Score | None = None
    details: Details | None = None
    """`None` rather than `NO_DETAILS`, so that equal results compare equal."""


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
    """The player goes back to the base rating, and counts as a new player again."""

    id: int
    player: int


Event = Match | Adjustment | Reversal | QueueDay | Freeze | Reset


def exact(number: float) -> Score:
    """Remove the error that adding fractions leaves: 0.1 + 0.2 is 0.3, and 2.5 + 1.5 is 4."""
    rounded = round(number, 3)
    return int(rounded) if rounded == int(rounded) else rounded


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


def places_from_scores(scores: Sequence[Score]) -> list[int]:
    return [1 + sum(other > score for other in scores) for score in scores]


def is_decider(sets: Sequence[tuple[int, int]]) -> bool:
    """Whether the sides were level before the last of these sets."""
    return len(sets) > 1 and sum((a > b) - (b > a) for a, b in sets[:-1]) == 0


def games_won(sets: Sequence[tuple[int, int]], match_tiebreak: bool) -> tuple[int, int]:
    """Each side's games. Where a tie-break may stand in for the last set, it counts as one game."""
    if match_tiebreak and is_decider(sets):
        a, b = sets[-1]
        if max(a, b) >= MATCH_TIEBREAK_TO or (max(a, b) >= TIEBREAK_TO and abs(a - b) > 2):
            sets = [*sets[:-1], (int(a > b), int(b > a))]
    return sum(a for a, _b in sets), sum(b for _a, b in sets)


def players_of(sides: Sequence[Side]) -> list[int]:
    return [player for side in sides for player in side.players]


def check_score(score: Score) -> None:
    if not abs(score) <= MAX_SCORE:
        raise Refused(_("A score can be at most %(limit)s.") % {"limit": grouped(MAX_SCORE)})
    if score != round(score, 3):
        raise Refused(_("A score can have at most three decimals."))


def check_sides(sides: Sequence[Side]) -> None:
    if len(sides) < 2:
        raise Refused(_("A match needs at least two sides."))
    scored = sides[0].score is not None
    for players, place, score, _details in sides:
        if not 1 <= len(players) <= MAX_SIDE_SIZE:
            raise Refused(_("Each side needs from 1 to %(limit)s players.") % {"limit": MAX_SIDE_SIZE})
        if not 1 <= place <= len(sides):
            raise Refused(_("A place must be from 1 to %(sides)s.") % {"sides": len(sides)})
        if (score is not None) != scored:
            _check_non_finishers(sides)
        if score is not None:
            check_score(score)
    everyone = players_of(sides)
    if len(set(everyone)) < len(everyone):
        raise Refused(_("Nobody can appear twice in a match."))


def _check_non_finishers(sides: Sequence[Side]) -> None:
    """Among three or more sides, those that did not finish have no score."""
    if len(sides) == 2:
        raise Refused(_("Give a score for every side, or for none."))
    last_scored = max(side.place for side in sides if side.score is not None)
    if any(side.score is None and side.place <= last_scored for side in sides):
        raise Refused(_("Give a score for every side, or for none. Only those who come last can go without one."))


def check_statistics(sides: Sequence[Side], statistics: Mapping[int, Statistics]) -> None:
    if statistics.keys() - set(players_of(sides)):
        raise Refused(_("Statistics were given for someone who did not play in the match."))
    for reported in statistics.values():
        for name, limit in STATISTIC_LIMITS.items():
            value = getattr(reported, name)
            if value is not None and not 0 <= value <= limit:
                raise Refused(
                    _("%(name)s must be a number from 0 to %(limit)s, not “%(value)s”.")
                    % {"name": name, "limit": grouped(limit), "value": value}
                )
