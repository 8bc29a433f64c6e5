"""Results between two sides, in half the memory that a list of them would take."""

from array import array
from collections.abc import Iterable, Iterator, Sequence
from itertools import islice, repeat
from operator import attrgetter
from typing import Any, overload

from league.importing.rules.sheets.sheet import Result
from ratings.state import build

NUMBERS = ("row", "fingerprint")
OTHERS = ("played_at", "has_time", "side_a", "side_b", "finishes", "outcome")


class PackedResults(Sequence[Result]):
    def __init__(self) -> None:
        self._numbers = array("q")
        self._others: list[Any] = []

    def add(self, row: int, fingerprint: int, *others: object) -> None:
        """`others` are the fields in `OTHERS`."""
        self._numbers.append(row)
        self._numbers.append(fingerprint)
        self._others += others

    def __len__(self) -> int:
        return len(self._numbers) // len(NUMBERS)

    def __iter__(self) -> Iterator[Result]:
        number, other = iter(self._numbers), iter(self._others)
        fields = zip(number, other, other, zip(other, other, strict=False), other, other, number, strict=False)
        return map(build, repeat(Result), fields)

    @overload
    def __getitem__(self, index: int) -> Result: ...

    @overload
    def __getitem__(self, index: slice) -> list[Result]: ...

    def __getitem__(self, index: int | slice) -> Result | list[Result]:
        position = range(len(self))[index]
        if isinstance(position, range):
            return [self[each] for each in position]
        row, fingerprint = self._numbers[position * len(NUMBERS) : (position + 1) * len(NUMBERS)]
        start = position * len(OTHERS)
        played_at, has_time, a, b, finishes, outcome = self._others[start : start + len(OTHERS)]
        return build(Result, (row, played_at, has_time, (a, b), finishes, outcome, fingerprint))

    def __eq__(self, other: object) -> bool:
        return isinstance(other, Sequence) and list(self) == list(other)

    __hash__ = None  # type: ignore[assignment]

    def column(self, field: str) -> Iterable[Any]:
        if field in NUMBERS:
            return self._numbers[NUMBERS.index(field) :: len(NUMBERS)]
        if field == "line_ups":
            return zip(self.column("side_a"), self.column("side_b"), strict=True)
        return islice(self._others, OTHERS.index(field), None, len(OTHERS))


def column_of(results: Sequence[Result], field: str) -> Iterable[Any]:
    """One field of each result, without unpacking the others."""
    return results.column(field) if isinstance(results, PackedResults) else map(attrgetter(field), results)
