"""The organiser's answers about bad rows. A row is known by its cells, so an answer follows it wherever it moves."""

from bisect import bisect_right
from collections import Counter, defaultdict
from collections.abc import Collection, Iterator, Mapping
from dataclasses import dataclass, field, replace
from itertools import chain, islice, zip_longest
from operator import attrgetter
from typing import NamedTuple

from league.importing.rules.row_matching import Fingerprints
from league.importing.rules.sheets import BadRows, Options, RowError, read_sheet
from league.importing.rules.sheets.errors import column_letter, printable
from league.importing.rules.sheets.grid import Grid

MOST_ROWS_OFFERED = 20
MOST_MISSPELLINGS_OFFERED = 10


@dataclass(frozen=True, kw_only=True)
class Correction:
    row: int
    """Its number when the answer was given."""
    before: list[str]
    after: list[str] | None = None
    """`None` skips the row, for as long as it is bad."""
    respelt: dict[str, str] = field(default_factory=dict)
    """The changes that were meant for every bad row."""
    fingerprint: int | None = None
    """Of the result that the corrected row gave."""

    @property
    def is_erased(self) -> bool:
        return not self.before

    def erased(self) -> "Correction":
        """Without its text. From then on the row is skipped, and its match stays."""
        return Correction(row=self.row, before=[], fingerprint=self.fingerprint)

    @property
    def text(self) -> str:
        return printable(", ".join(filter(str.strip, self.before)))

    @property
    def changes(self) -> list[tuple[str, str]]:
        cells = zip_longest(self.before, self.after or self.before, fillvalue="")
        return [(printable(was), printable(now)) for was, now in cells if was != now]


Corrections = dict[str, Correction]
"""By the row's key."""


class Cell(NamedTuple):
    heading: str
    text: str
    is_faulty: bool


class BadRow(NamedTuple):
    key: str
    number: int
    written: list[str]
    cells: list[Cell]
    """With any correction so far."""
    errors: list[RowError]


class CorrectedSheet:
    """Reads a sheet, and applies the answers as its bad rows come to light."""

    def __init__(
        self, data: bytes, options: Options, answers: Corrections, respellings: Mapping[str, str], *, skips_all: bool
    ) -> None:
        self._data, self._options, self._answers, self._skips_all = data, options, answers, skips_all
        self._respellings = {was: now for each in answers.values() for was, now in each.respelt.items()}
        self._respellings.update(respellings)
        self._rows: dict[int, tuple[str, list[str]]] = {}
        """The key and cells of each row that is bad or has been corrected."""
        self._used: Corrections = {}
        self._read()
        self._grid = self.sheet.grid
        self._look_up((), {key for key, each in answers.items() if each.after})
        if self._rows:
            self._used = {key: replace(answers[key], row=row) for row, (key, _cells) in self._rows.items()}
            self._read()
        while self.apply(self.errors):
            pass

    def apply(self, errors: BadRows) -> bool:
        """Correct or skip those of these rows that have an answer, and say whether any had."""
        if errors.unlisted or not errors.errors:
            return False
        if self._respell(errors):
            self._read()
            return True
        return self._skip(errors)

    @property
    def used(self) -> Corrections:
        """The answers that applied to this sheet."""
        results, used = self.sheet.results, self._used.copy()
        for key, each in used.items():
            # A match that has a row for each player goes by the first of them.
            if each.after and (position := bisect_right(results, each.row, key=attrgetter("row"))):
                used[key] = replace(each, fingerprint=results[position - 1].fingerprint)
        return used

    def offer(self, errors: BadRows) -> tuple[list[BadRow], dict[str, int]]:
        """The first rows to be corrected, and how many rows have each misspelling that several share."""
        rows = self._describe(errors)
        places = [
            {(index, text) for index, cell in enumerate(row.cells) if cell.is_faulty and (text := cell.text.strip())}
            for row in rows
        ]
        # What a good row has in the same column is no misspelling.
        odd = {place for place in set().union(*places) if not place[1].isdigit()}
        for number, cells in self._grid if len(rows) > 1 else ():
            if number not in errors.rows and number not in self._rows:
                odd.difference_update(enumerate(map(str.strip, cells)))
        counts = Counter(text for each in places for text in sorted({text for _index, text in each & odd}))
        shared = ((text, count) for text, count in counts.most_common() if count > 1)
        return rows[:MOST_ROWS_OFFERED], dict(islice(shared, MOST_MISSPELLINGS_OFFERED))

    def _read(self) -> None:
        edits = {each.row: (self._rows[each.row][1], each.after) for each in self._used.values() if each.after}
        self.errors = BadRows()
        """Those that the reader found, and that have no answer."""
        self.skipped: list[RowError] = []
        self.sheet = read_sheet(self._data, replace(self._options, edits=edits), self.errors)
        self.sheet.grid.free_rows()  # Left to the garbage collector, they would take as long as keeping them saved.

    def _respell(self, errors: BadRows) -> bool:
        found = False
        for bad in self._describe(errors) if self._respellings else ():
            answer = self._used.get(bad.key) or self._answers.get(bad.key)
            done = answer.respelt if answer else {}
            faulty = {cell.text.strip() for cell in bad.cells if cell.is_faulty} - done.keys()
            fixes = {was: self._respellings[was] for was in sorted(faulty & self._respellings.keys())}
            if fixes and (answer is None or answer.after):
                after = [fixes.get(cell.text.strip(), cell.text) if cell.is_faulty else cell.text for cell in bad.cells]
                self._used[bad.key] = Correction(row=bad.number, before=bad.written, after=after, respelt=done | fixes)
                found = True
        return found

    def _skip(self, errors: BadRows) -> bool:
        if not (self._skips_all or self._answers):
            return False
        self._look_up(errors.rows)
        skipped = set()
        for row in errors.rows:
            key, cells = self._rows[row]
            answer = self._answers.get(key)
            if (is_answered := answer and answer.after is None) or self._skips_all:
                self._used[key] = (
                    replace(answer, row=row) if answer and is_answered else Correction(row=row, before=cells)
                )
                skipped.add(row)
        self.skipped += [each for each in errors.errors if each.row in skipped]
        if refused := skipped - self.errors.rows:
            # These were read, and then broke the competition's rules.
            results = [each for each in self.sheet.results if each.row not in refused]
            fixtures = [each for each in self.sheet.fixtures if each.row not in refused]
            names = list(dict.fromkeys(chain.from_iterable(each.names for each in results)))
            self.sheet = replace(self.sheet, results=results, fixtures=fixtures, names=names)
        self.errors = self.errors.without(skipped)
        return bool(skipped)

    def _describe(self, errors: BadRows) -> list[BadRow]:
        by_row = defaultdict(list)
        for error in errors.errors:
            by_row[error.row].append(error)
        self._look_up(by_row)
        rows = []
        for number, faults in sorted(by_row.items()):
            key, written = self._rows[number]
            texts = (key in self._used and self._used[key].after) or written
            headed = zip_longest(self.sheet.headings_at(number), texts, fillvalue="")
            cells = [
                Cell(heading or column_letter(index), text, any(_is_about(each, heading, text) for each in faults))
                for index, (heading, text) in enumerate(headed)
            ]
            rows.append(BadRow(key, number, written, cells, faults))
        return rows

    def _look_up(self, numbers: Collection[int], keys: Collection[str] = ()) -> None:
        if not (keys or set(numbers) - self._rows.keys()):
            return
        for key, number, cells in keyed(self._grid):
            if number in numbers or key in keys:
                self._rows[number] = key, cells


def keyed(grid: Grid) -> Iterator[tuple[str, int, list[str]]]:
    """Each row with its key. That counts the equal rows above, so that each of them can have its own answer."""
    taker = Fingerprints()
    for number, cells in grid:
        yield str(taker.take("\x1f".join(map(str.strip, cells)).rstrip("\x1f"))), number, cells


def _is_about(error: RowError, heading: str, text: str) -> bool:
    return f", {heading}, " in f", {error.column}, " or bool(error.value and error.value == text.strip())
