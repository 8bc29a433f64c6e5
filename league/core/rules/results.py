"""Small facts about results: their outcome, whether the score agrees, their order, and their stored types.

Events at one moment are rated in the order they were stored, so a row inserted among imported ones needs room.
"""

import re
from collections.abc import Sequence
from datetime import datetime, time, timedelta
from itertools import permutations
from math import inf
from typing import NamedTuple

from league.core.rules.scores import ANY_SPORT
from league.core.rules.sports import Scoring
from ratings.events import LOSS, Side, Statistics, results
from ratings.state import Entry
from ratings.tiers import Tier

Sides = tuple[Side, ...]
StatisticsByPlayer = dict[int, Statistics]
Entries = list[Entry]
Tiers = tuple[Tier, ...]
LONGEST_BACKDATING = timedelta(hours=48)
"""How long after a match its players can still report it."""
TICK = timedelta(microseconds=1)
REACH = timedelta(seconds=1)
"""Far more than ticks add up to. A match that is further than this from its row's time was moved by hand."""
STOPPED_EARLY = re.compile(
    r"\b(?:ret(?:d|ir\w+)?|w[/.]?o|walk.?over|forf[ae]it\w*|default\w*|no.?show|abandon\w*|injur\w+|unfinished|"
    r"disqualif\w+|conceded|withdr\w+|aufgabe|kampflos|opgave)\b",
    re.IGNORECASE,
)


class Outcome(NamedTuple):
    id: int
    name: str
    counts: bool = True
    multiplier: float = 1
    winner_points: int | float = 3
    loser_points: int | float = 0
    stops_early: bool = False
    """Whether the score is only how things stood, as after a retirement or a walkover."""

    @property
    def is_forfeit(self) -> bool:
        """Whether the match was not played out. In a league or knockout, any unrated outcome type means that."""
        return not self.counts

    @property
    def is_played_out(self) -> bool:
        """Whether its sets must all be complete."""
        return self.counts and not self.stops_early

    @property
    def is_retirement(self) -> bool:
        """Whether the match counts though it stopped early, so that the side that was ahead may have lost."""
        return self.counts and self.stops_early


def seems_to_stop_early(outcome: str) -> bool:
    """A first guess for an outcome type of which a file gives only the name, such as Retired."""
    return bool(STOPPED_EARLY.search(outcome))


def is_double_forfeit(sides: Sequence[Side]) -> bool:
    """Whether both sides forfeited, which is stored as both coming second."""
    return len(sides) == 2 and sides[0].place == sides[1].place == 2


def contradicts_score(sides: Sequence[Side], scoring: Scoring = ANY_SPORT) -> bool:
    """Some side had a better score than another without being placed above it.

    Level scores with a winner are no contradiction: something else, such as penalties, decided the match.
    """
    sign = -1 if scoring.lowest_wins else 1
    scored = [(sign * side.score, side.place) for side in sides if side.score is not None]
    return any(score > lower and place >= behind for (score, place), (lower, behind) in permutations(scored, 2))


class Stored(NamedTuple):
    at: datetime
    id: int


def is_whole_day(local: datetime) -> bool:
    """Whether a time means “some time that day”: midnight, or the tiny steps after it that keep rows in order."""
    return local.time().replace(microsecond=0) == time.min


def arrange(rows: Sequence[Stored | None], moment: datetime) -> list[datetime]:
    """Times that put rows of one moment in file order. `None` is a new row; stored ones move only if they must."""
    stored = [index for index, row in enumerate(rows) if row]
    last_stored = stored[-1] if stored else -1
    at = next((row.at for row in rows if row), moment)
    previous: float = 0
    times = []
    for index, row in enumerate(rows):
        if row is None:
            at, previous = max(at, moment) if index > last_stored else at, inf
        elif row.at < at - REACH:
            times.append(row.at)
            continue
        else:
            at, previous = max(row.at, at if row.id > previous else at + TICK), row.id
        times.append(at)
    return times


def verdicts(sides: Sequence[Side]) -> Sequence[float]:
    """`results`, for a match in any kind of competition."""
    return (LOSS, LOSS) if is_double_forfeit(sides) else results(sides)
