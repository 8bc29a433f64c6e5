"""Results as each entrant saw them, and what they add up to."""

from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from typing import NamedTuple, Self

from league.rules.tables.record import Ending, Record, Result
from ratings.events import DRAW, LOSS, WIN, players_of, results


class Meeting(NamedTuple):
    result: Result
    opponents: Sequence[int]
    at_home: bool
    verdict: float
    """`WIN`, `DRAW` or `LOSS`."""
    score_for: int | None
    score_against: int | None
    """Against several sides, the best of their scores."""


class Tally(NamedTuple):
    won: int
    drawn: int
    lost: int
    score_for: int
    score_against: int
    earned: int
    """Points from matches alone."""

    @classmethod
    def of(cls, meetings: Sequence[Meeting], draw_points: int) -> Self:
        verdicts = [meeting.verdict for meeting in meetings]
        return cls(
            won=verdicts.count(WIN),
            drawn=verdicts.count(DRAW),
            lost=verdicts.count(LOSS),
            score_for=sum(meeting.score_for or 0 for meeting in meetings),
            score_against=sum(meeting.score_against or 0 for meeting in meetings),
            earned=sum(meeting.result.outcome.points(meeting.verdict, draw_points) for meeting in meetings),
        )

    @property
    def played(self) -> int:
        return self.won + self.drawn + self.lost

    @property
    def score_difference(self) -> int:
        return self.score_for - self.score_against


def meetings_by_entrant(counted: Iterable[Result]) -> defaultdict[int, list[Meeting]]:
    found = defaultdict(list)
    for result in counted:
        for side, meeting in zip(result.sides, _meetings(result), strict=True):
            for entrant in side.players:
                found[entrant].append(meeting)
    return found


def cross_table(record: Record) -> dict[tuple[int, int], list[Meeting]]:
    """The cell for each row and column that have met. For a grid of home against away, keep those `at_home`."""
    cells: dict[tuple[int, int], list[Meeting]] = {}
    for entrant, meetings in meetings_by_entrant(record.counted_results()).items():
        for meeting in meetings:
            for opponent in meeting.opponents:
                cells.setdefault((entrant, opponent), []).append(meeting)
    return cells


def _meetings(result: Result) -> Iterator[Meeting]:
    sides = list(result.sides)
    verdicts = results(sides)
    if result.ending == Ending.DOUBLE_FORFEIT:
        sides, verdicts = [side._replace(score=None) for side in sides], [LOSS] * len(sides)
    for index, side in enumerate(sides):
        others = sides[:index] + sides[index + 1 :]
        against = None if side.score is None else max(other.score or 0 for other in others)
        yield Meeting(result, players_of(others), index == 0, verdicts[index], side.score, against)
