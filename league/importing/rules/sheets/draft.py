"""A table that is being laid out: what the first rows of each column hold, and which columns have a field."""

from collections import Counter
from collections.abc import Callable, Iterable, Mapping, Sequence
from contextlib import suppress
from dataclasses import replace
from enum import Enum
from functools import cached_property
from itertools import pairwise
from statistics import median
from typing import NamedTuple

from league.core.rules.names import name_key
from league.importing.rules.sheets.date_notation import looks_like_date
from league.importing.rules.sheets.errors import BadCell, Question
from league.importing.rules.sheets.headings import (
    ORDINAL,
    SCORE_KINDS,
    marks_of,
    read_heading,
    standings_beside,
    words_of,
)
from league.importing.rules.sheets.line_ups import IN_A_LIST, NOBODY
from league.importing.rules.sheets.scores import RACE_TIME, is_blank, looks_like_number, looks_like_score, read_number
from league.importing.rules.sheets.sheet import Options
from league.importing.rules.sheets.table import Table
from league.importing.rules.sheets.vocabulary import RESULTS, SIGNS, STROKES, plain
from ratings.events import Score
from ratings.translation import gettext as _

MAX_LISTED_HEADINGS = 40
SAMPLED_CELLS = 8000
ROWS_TO_SHOW_A_HABIT = 5
RATINGS = range(600, 3000)

FieldMap = Mapping[str, Sequence[int]]


class Reading(NamedTuple):
    """One way to understand a table."""

    fields: FieldMap
    weight: float
    tell: Callable[[int], str]
    """What a row of the sample says when it is read this way. Readings that tell the same need no question."""
    is_sure: bool = True
    """Otherwise the organiser is asked even if it has no rival."""


class Kind(Enum):
    EMPTY, NUMBERS, SCORES, DATES, TEXT = range(5)


class Profile:
    """One column of the sample."""

    def __init__(self, index: int, title: str, cells: list[str]) -> None:
        self.index, self.title, self.cells = index, title.strip(), cells
        self.heading, self.words, self.marks = read_heading(title), words_of(title), marks_of(title)
        values = Counter(filter(None, cells))
        # Among other initials, V and P do not stand for versus and postponed.
        are_initials = len(values) > 1 and all(len(value) == 1 and value.isalpha() for value in values)
        are_signs = not SIGNS.keys().isdisjoint(values) and all(len(value) == 1 for value in values)
        self.counts = (
            values if are_initials or are_signs else Counter({v: n for v, n in values.items() if not is_blank(v)})
        )

    def share(self, test: Callable[[str], object]) -> float:
        return sum(count for value, count in self.counts.items() if test(value)) / (self.counts.total() or 1)

    def holds(self, test: Callable[[str], object]) -> bool:
        """Whether the values mostly pass a test. The others will be reported as errors."""
        return self.share(test) >= 0.5

    def says(self, *meanings: str) -> bool:
        return not set(meanings).isdisjoint(self.words)

    @cached_property
    def kind(self) -> Kind:
        tests = {Kind.NUMBERS: looks_like_number, Kind.SCORES: looks_like_score, Kind.DATES: looks_like_date}
        return next(
            (kind for kind, test in tests.items() if self.holds(test)), Kind.TEXT if self.counts else Kind.EMPTY
        )

    @cached_property
    def stem(self) -> tuple[str, ...]:
        """What Set 1 and Set 2 have in common."""
        return tuple(word for word in self.words if not word.isdigit())

    @cached_property
    def numbers(self) -> list[Score | None]:
        read: dict[str, Score | None] = {}
        for value in self.counts:
            with suppress(BadCell):
                read[value] = read_number(value)
        return [read.get(cell) for cell in self.cells]

    @cached_property
    def figures(self) -> list[Score]:
        return [number for number in self.numbers if number is not None]

    @cached_property
    def counts_rows(self) -> bool:
        """Whether it only ever rises or only falls, as ids, rounds and timestamps do."""
        steps = [later - earlier for earlier, later in pairwise(self.figures)]
        is_long = len(steps) >= 2 * ROWS_TO_SHOW_A_HABIT or (len(steps) > 2 and {*steps} == {1})
        return is_long and all(self.cells) and any(steps) and (min(steps) >= 0 or max(steps) <= 0)

    @cached_property
    def spells_results(self) -> bool:
        """Whether its values, such as W and L or 1st and 2nd, are results whatever its heading."""
        is_text = self.kind is Kind.TEXT
        return is_text and self.share(lambda cell: plain(cell) in RESULTS or ORDINAL.fullmatch(plain(cell))) > 0.7

    @cached_property
    def may_be_a_score(self) -> bool:
        if self.heading.kind in (*SCORE_KINDS, "set"):
            return self.kind is not Kind.SCORES and not self.spells_results
        if self.kind is not Kind.NUMBERS or self.says("aside") or not self.figures:
            return False
        is_rating = int(median(self.figures)) in RATINGS and min(self.figures) > max(self.figures) / 2
        return self.says(*SCORE_KINDS) or not (is_rating or self.counts_rows)

    @property
    def is_better_low(self) -> bool:
        return self.says(*STROKES) or self.holds(RACE_TIME.fullmatch)

    @cached_property
    def names(self) -> list[frozenset[str]]:
        """Everyone whom each cell may name."""
        parts = {
            cell: frozenset(filter(None, map(str.strip, IN_A_LIST.split(name_key(cell.removesuffix(".0"))))))
            for cell in set(self.cells)
            if cell.lower() not in NOBODY
        }
        return [parts.get(cell, frozenset()) for cell in self.cells]

    @cached_property
    def everyone(self) -> frozenset[str]:
        return frozenset().union(*self.names)

    def recurs_in(self, other: "Profile") -> float:
        """The share of its cells that name someone whom the other column names anywhere."""
        return share(not names.isdisjoint(other.everyone) for names in self.names if names)

    def repeats(self, others: Sequence["Profile"]) -> float:
        """The share of its cells that name someone who is in the same row of the other columns."""
        others = [each for each in others if each is not self and not self.everyone.isdisjoint(each.everyone)]
        return share(
            any(not names.isdisjoint(each.names[row]) for each in others)
            for row, names in enumerate(self.names)
            if names
        )


class Draft:
    def __init__(self, table: Table, options: Options) -> None:
        self.table, self.options = table, options
        self.rows = table.first_rows[: SAMPLED_CELLS // max(len(table.header), 1)]
        self.columns = [
            Profile(index, title, [cells[index].strip() for cells in self.rows])
            for index, title in enumerate(table.header)
        ]
        self.fields: dict[str, list[int]] = {}
        self._standings = standings_beside(table.header, table.first_rows)

    def __getitem__(self, field: str) -> list[Profile]:
        return [self.columns[index] for index in self.fields.get(field, ())]

    def free(self, *or_given_to: str) -> list[Profile]:
        taken = {index for field, columns in self.fields.items() if field not in or_given_to for index in columns}
        return [each for each in self.columns if each.index not in taken and each.index not in self._standings]

    def headed(self, *kinds: str) -> list[Profile]:
        return [each for kind in kinds for each in self.free() if each.heading == (kind, "")]

    def offer(self, field: str, columns: Sequence[Profile]) -> None:
        """Give columns to a field, unless the organiser has said what it has."""
        if columns:
            self.fields.setdefault(field, indexes(columns))

    def allows(self, fields: FieldMap) -> bool:
        """Whether these fields agree with what the organiser has said."""
        return all({*self.fields.get(field, columns)} == {*columns} for field, columns in fields.items())

    def quote(self, columns: Iterable[int]) -> str:
        return ", ".join(f"“{self.table.headings[index]}”" for index in columns)

    def as_table(self) -> Table:
        return replace(self.table, fields={field: columns for field, columns in self.fields.items() if columns})

    def question(self, problem: str, answer: str) -> Question:
        headings = self.quote(range(len(self.columns))[:MAX_LISTED_HEADINGS])
        return self.as_table().question(
            _("%(problem)s Use %(answer)s. The columns are %(headings)s.")
            % {"problem": problem, "answer": answer, "headings": headings},
            "columns",
        )


def indexes(columns: Iterable[Profile]) -> list[int]:
    return [each.index for each in columns]


def share(tests: Iterable[object]) -> float:
    passed = list(map(bool, tests))
    return sum(passed) / (len(passed) or 1)
