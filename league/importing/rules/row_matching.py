"""Pairs a sheet's rows with stored matches by their players, day and result, however the rows are written."""

from collections import defaultdict, deque
from collections.abc import Callable, Container, Hashable, Mapping, Sequence
from datetime import datetime
from difflib import SequenceMatcher
from functools import partial
from hashlib import blake2b
from itertools import product
from typing import NamedTuple

from ratings.events import Side, players_of

# `SequenceMatcher` is quadratic where a few values repeat, as results do, so it is shown this many at a time.
WINDOW = 200


class Meaning(NamedTuple):
    """Who played, when, and how it ended. Which side is named first does not matter."""

    sides: Sequence[Side]
    day: int | None = None
    time: datetime | None = None
    """To the second, if more than the day is known."""

    @property
    def line_ups(self) -> Hashable:
        return frozenset(frozenset(side.players) for side in self.sides)

    @property
    def places(self) -> Hashable:
        return frozenset((frozenset(side.players), side.place) for side in self.sides)

    @property
    def result(self) -> Hashable:
        return frozenset((frozenset(side.players), side.place, side.score) for side in self.sides)

    @property
    def has_score(self) -> bool:
        return self.sides[0].score is not None


Meanings = Mapping[int, Meaning]


def pair_equal(rows: Meanings, matches: Meanings) -> dict[int, int]:
    """Give each row at most one match with its day, players and result, and each match at most one row.

    A day or a score that either of them lacks is not compared. The closest likenesses are paired first.
    """
    pairs: dict[int, int] = {}
    _pair(pairs, rows, matches, lambda each: (each.time, each.day, each.result))
    for by_day, by_score in product((True, False), repeat=2):
        key = partial(_key, by_day=by_day, by_score=by_score)
        _pair(pairs, rows, matches, key, partial(_lack_the_rest, by_day=by_day, by_score=by_score))
    return pairs


def pair_similar(rows: Meanings, matches: Meanings) -> dict[int, int]:
    """Pair rows with the matches that they may correct: the same sides on the same day, with no conflicting time."""
    pairs: dict[int, int] = {}
    _pair(pairs, rows, matches, lambda each: (each.day, each.line_ups), _may_coincide)
    return pairs


def pair_renamed(rows: Meanings, matches: Meanings, present: Container[int]) -> dict[int, tuple[int, int]]:
    """Pair rows with matches that differ only in one player, who is not `present`. Gives the match and player."""
    free: defaultdict[Hashable, list[tuple[int, int]]] = defaultdict(list)
    for pk, match in matches.items():
        if len(gone := [player for player in players_of(match.sides) if player not in present]) == 1:
            free[_but_for(gone[0], match)].append((pk, gone[0]))
    pairs = {}
    for index, row in rows.items() if free else ():
        if alike := next(filter(None, (free.get(_but_for(each, row)) for each in players_of(row.sides))), None):
            pairs[index] = alike.pop()
    return pairs


def align(old: Sequence[Hashable], new: Sequence[Hashable]) -> dict[int, int]:
    """For each item of `old` that is still there and in order, its position in `new`."""
    remaining = iter(enumerate(new))
    positions = [next((index for index, each in remaining if each == item), -1) for item in old]
    if -1 not in positions:
        return dict(enumerate(positions))

    pairs: dict[int, int] = {}
    i = j = 0
    while i < len(old) and j < len(new):
        matcher = SequenceMatcher(None, old[i : i + WINDOW], new[j : j + WINDOW], autojunk=False)
        blocks = matcher.get_matching_blocks()[:-1]
        pairs |= {i + a + step: j + b + step for a, b, size in blocks for step in range(size)}
        a, b, size = blocks[-1] if blocks else (WINDOW, WINDOW, 0)
        i, j = i + a + size, j + b + size
    return pairs


def _pair(
    pairs: dict[int, int],
    rows: Meanings,
    matches: Meanings,
    key: Callable[[Meaning], Hashable],
    fit: Callable[[Meaning, Meaning], bool] = lambda _row, _match: True,
) -> None:
    taken = set(pairs.values())
    free: defaultdict[Hashable, deque[int]] = defaultdict(deque)
    for pk, match in matches.items():
        if pk not in taken:
            free[key(match)].append(pk)
    for index, row in rows.items() if free else ():
        alike = None if index in pairs else free.get(key(row))
        if alike and (found := next((pk for pk in alike if fit(row, matches[pk])), None)) is not None:
            alike.remove(found)
            pairs[index] = found


def _key(each: Meaning, *, by_day: bool, by_score: bool) -> Hashable:
    return each.day if by_day else None, each.result if by_score else each.places


def _but_for(player: int, each: Meaning) -> Hashable:
    return each.day, each.time, frozenset((frozenset(side.players) - {player}, *side[1:3]) for side in each.sides)


def _lack_the_rest(row: Meaning, match: Meaning, *, by_day: bool, by_score: bool) -> bool:
    return (by_day or None in (row.day, match.day)) and (by_score or not (row.has_score and match.has_score))


def _may_coincide(row: Meaning, match: Meaning) -> bool:
    return None in (row.time, match.time) or row.time == match.time


class Fingerprints:
    """Fingerprints are stored with matches. If what goes into one changes, old rows will be imported a second time."""

    def __init__(self) -> None:
        self._occurrences: dict[int, int] = {}
        self.repeats = 0

    def take(self, content: str) -> int:
        first = _digest(content)
        occurrence = self._occurrences[first] = self._occurrences.get(first, 0) + 1
        if occurrence == 1:
            return first
        self.repeats += 1
        return _digest(f"{content}\n{occurrence}")


def _digest(content: str) -> int:
    return int.from_bytes(blake2b(content.encode(), digest_size=8).digest(), signed=True)
