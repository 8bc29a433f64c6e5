"""Which of a league sheet's new rows are earlier ones, changed.

Such a sheet changes wholesale as fixtures are played or moved, so it may have few rows in common with its last version,
or none. Its rows are therefore also recognised by who plays.
"""

from collections import defaultdict
from collections.abc import Iterable, Sequence
from datetime import datetime
from typing import NamedTuple

from league.core.models import Event
from league.core.queries.calendar import day_of
from league.importing.queries.imports import Recognition
from league.infra.batches import batches
from league.tournaments.queries.games import LIVE
from ratings.events import Side

LineUps = tuple[frozenset[int], ...]
NewResult = tuple[Sequence[Side], datetime | None]


class Pool:
    """Matches grouped by their sides. Each can be taken only once."""

    def __init__(self, matches: Iterable[tuple[int, Sequence[Side]]] = ()) -> None:
        self._ids: defaultdict[LineUps, list[int]] = defaultdict(list)
        for pk, sides in matches:
            self.add(pk, sides)

    def add(self, pk: int, sides: Sequence[Side]) -> None:
        self._ids[_line_ups(sides)].append(pk)

    def take(self, sides: Sequence[Side], *, either_way: bool = False) -> int | None:
        """Take the oldest match with the same side at home or, failing that and if allowed, the other way round."""
        ids = self._ids.get(_line_ups(sides)) or (either_way and self._ids.get(_line_ups(sides[::-1])))
        return ids.pop(0) if ids else None


class Changes(NamedTuple):
    doubtful: set[int]
    """Matches that a new row probably stands for. The organiser is asked."""
    moved: set[int]
    """Fixtures that one certainly does."""
    settled: int
    """How many of the new results have a fixture waiting."""


def find_changes(
    recognition: Recognition,
    waiting: Pool,
    results: Sequence[NewResult],
    fixtures: Sequence[Sequence[Side]],
    *,
    is_drawn: bool,
) -> Changes:
    """`waiting` holds the fixtures that the sheet no longer lists."""
    played = _played(recognition.missing)
    by_day: defaultdict[int, Pool] = defaultdict(Pool)
    for each in played:
        by_day[each.day].add(each.pk, each.sides)
    overlaps = bool(recognition.known)
    doubtful, unexplained, settled = set(), [], 0
    for sides, at in results:
        if pk := at and by_day[day_of(at)].take(sides, either_way=True):
            doubtful.add(pk)
        elif waiting.take(sides, either_way=is_drawn or overlaps):
            settled += 1
        else:
            unexplained.append((sides, at))

    is_related = overlaps or bool(settled or doubtful)
    others = [each for each in played if each.pk not in doubtful]
    anywhen = Pool((each.pk, each.sides) for each in others)
    were_fixtures = Pool((each.pk, each.sides) for each in others if each.fixture is not None)
    for sides, at in unexplained:
        if pk := (anywhen if overlaps or (is_related and not at) else were_fixtures).take(sides):
            doubtful.add(pk)
    moved = set(filter(None, (waiting.take(sides, either_way=overlaps) for sides in fixtures)))
    # With nothing else to go by, the same pairs on other days may as well be further meetings.
    return Changes(doubtful, moved, settled) if is_related else Changes(doubtful | moved, set(), settled)


class _Played(NamedTuple):
    pk: int
    day: int
    sides: Sequence[Side]
    fixture: int | None


def _played(ids: Sequence[int]) -> list[_Played]:
    found = Event.objects.filter(status__in=LIVE).exclude(status=Event.Status.SCHEDULED).values_list(*_Played._fields)
    return [_Played(*row) for batch in batches(ids) for row in found.filter(pk__in=batch)]


def _line_ups(sides: Sequence[Side]) -> LineUps:
    return tuple(frozenset(side.players) for side in sides)
