"""Results between two sides, in half the memory that a list of them would take."""

from array import array
from collections.abc import Iterator, Sequence
from itertools import repeat
from typing import Any, overload

from league.importing.rules.sheets.sheet import Result
from ratings.state import build

NUMBERS, OTHERS = 2, 6


class PackedResults(Sequence[Result]):
    def __init__(self) -> None:
        self._numbers = array("q")
        self._others: list[Any] = []

    def add(self, row: int, fingerprint: int, *others: object) -> None:
        """`others` are the remaining fields in order, with each side's names in place of `line_ups`."""
        self._numbers.append(row)
        self._numbers.append(fingerprint)
        self._others += others

    def __len__(self) -> int:
        return len(self._numbers) // NUMBERS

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
        row, fingerprint = self._numbers[position * NUMBERS : (position + 1) * NUMBERS]
        played_at, has_time, a, b, finishes, outcome = self._others[position * OTHERS : (position + 1) * OTHERS]
        return build(Result, (row, played_at, has_time, (a, b), finishes, outcome, fingerprint))

    def __eq__(self, other: object) -> bool:
        return isinstance(other, Sequence) and list(self) == list(other)

    __hash__ = None  # type: ignore[assignment]
