"""Results as each entrant saw them."""

from collections import defaultdict
from collections.abc import Collection, Iterable, Sequence
from typing import NamedTuple

from league.rules.tables.record import Record
from league.rules.tables.result import Result
from ratings.events import players_of


class Meeting(NamedTuple):
    result: Result
    opponents: Sequence[int]
    at_home: bool
    verdict: float
    """`WIN`, `DRAW` or `LOSS`."""
    score_for: int | None
    score_against: int | None


def meetings_of(entrants: Collection[int], results: Iterable[Result]) -> defaultdict[int, list[Meeting]]:
    found = defaultdict(list)
    for result in results:
        for index, (players, *figures) in enumerate(result.by_side()):
            for entrant in players:
                if entrant in entrants:
                    opponents = players_of([*result.sides[:index], *result.sides[index + 1 :]])
                    found[entrant].append(Meeting._make((result, opponents, index == 0, *figures)))
    return found


def cross_table(record: Record, entrants: Collection[int]) -> dict[tuple[int, int], list[Meeting]]:
    """The cell for each row and column that have met. For a grid of home against away, keep those `at_home`."""
    cells: dict[tuple[int, int], list[Meeting]] = {}
    shown = set(entrants)
    for entrant, meetings in meetings_of(shown, record.counted_results([shown], mutual=True)).items():
        for meeting in meetings:
            for opponent in shown.intersection(meeting.opponents):
                cells.setdefault((entrant, opponent), []).append(meeting)
    return cells
