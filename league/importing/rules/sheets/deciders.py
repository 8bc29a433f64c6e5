"""Who won on a level score: penalties, a deciding set, extra time. Such a column is known by where it is filled."""

import re
from collections import Counter
from collections.abc import Callable, Sequence
from dataclasses import dataclass, field
from functools import cached_property
from itertools import takewhile
from typing import NamedTuple

from league.importing.rules.sheets.errors import BadCell, Question, printable
from league.importing.rules.sheets.fields import ROWS_TO_SHOW_A_HABIT, Cells, Fields, Misfit
from league.importing.rules.sheets.headings import UNKNOWN, names_a_decider, read_heading, standings_beside
from league.importing.rules.sheets.line_ups import LineUp
from league.importing.rules.sheets.scores import (
    PAIR,
    Score,
    is_blank,
    looks_like_number,
    looks_like_score,
    read_score_cells,
    read_score_columns,
)
from league.importing.rules.sheets.sheet import Winner
from league.importing.rules.sheets.side_columns import OPPOSITES
from league.importing.rules.sheets.table import SURVEYED_ROWS
from league.importing.rules.sheets.vocabulary import NO, VERDICTS, plain
from ratings.translation import gettext as _

ROWS_TO_BE_SURE = 3  # Of each kind, level and not, for a column whose heading says nothing.
ROWS_TO_RULE_OUT = 20
LEVEL_ROWS_PER_SLIP = 4
WON_BY = re.compile(r"(.{1,100}?) (?:won|wins|win|on|after)\b.*", re.IGNORECASE)

Unit = tuple[int, ...]  # One column, or side A's and side B's.


class Played(NamedTuple):
    cells: Cells
    a: LineUp
    b: LineUp
    score: Score

    @property
    def is_level(self) -> bool:
        return self.score.leader is Winner.DRAW or (self.score.a is not None and self.score.a == self.score.b)


class Decider:
    def __init__(self, fields: Fields, units: Sequence[Unit]) -> None:
        self.fields, self.units = fields, sorted(units)
        self.columns = sorted(index for unit in units for index in unit)

    def winner(self, row: Played) -> Winner | None:
        """The winner according to the last column that names one, since penalties follow extra time."""
        found = [self._read(unit, row) for unit in self.units]
        return next((winner for winner in reversed(found) if winner in (Winner.A, Winner.B)), None)

    def can_read(self, rows: Sequence[Played]) -> bool:
        """Whether most of the cells can be read. The others will be reported as errors."""
        failures = 0
        for row in (filled := [row for row in rows if _is_filled(row.cells, self.columns)]):
            try:
                self.winner(row)
            except Misfit:
                failures += 1
        return failures < len(filled) / 2

    def _read(self, unit: Unit, row: Played) -> Winner | None:
        if not _is_filled(row.cells, unit):
            return None
        try:
            if len(unit) == 2:
                return read_score_columns([row.cells[index] for index in unit]).leader
            return self._read_cell(row.cells[unit[0]].strip(), row)
        except BadCell as problem:
            message = _("This does not say who won. Write the winner's name, or both sides' scores in their order.")
            raise Misfit(unit, message) from problem

    def _read_cell(self, text: str, row: Played) -> Winner | None:
        if plain(text) == "x":  # This could mean either a tick or a draw.
            raise BadCell
        if pair := PAIR.search(text):
            words = [word for word in PAIR.sub(" ", text).split() if any(map(str.isalpha, word))]
            # Beside a name, as in "Bo 5-4", the score could be either way round.
            if all(names_a_decider(word) or word.lower() in ("on", "after") for word in words):
                leader = read_score_cells([pair[0] if words else text.strip("()[]")], as_sets=False).leader
                return leader.opposite if leader and self.fields.lists_b_first else leader
        won_by = WON_BY.fullmatch(text)
        return self.fields.winners.read(won_by[1] if won_by else text, row.a, row.b)


@dataclass
class Survey:
    """Records which rows have a value in each column that has no other use."""

    fields: Fields
    judge: Callable[[Cells], Played | None]
    level_rows: list[Played] = field(default_factory=list)
    when_level: Counter[int] = field(default_factory=Counter)
    otherwise: Counter[int] = field(default_factory=Counter)
    mentioning: set[int] = field(default_factory=set)

    def find(self) -> Decider | None:
        """Find the deciding columns. Raises `Question` if it is unclear whether a column turns draws into wins."""
        table = self.fields.table
        mapped = list(table.fields.get("decider", ()))
        suspects = self._suspects()
        decided = self._units(mapped)
        readable = [unit for unit in self._units(suspects) if Decider(self.fields, [unit]).can_read(self.level_rows)]
        decider = Decider(self.fields, decided + [unit for unit in readable if self._is_sure(unit)])
        draws = [row for row in self.level_rows if row.score.leader is Winner.DRAW and not _settles(decider, row)]
        doubts = [unit for unit in readable if any(_settles(Decider(self.fields, [unit]), row) for row in draws)]
        others = set(suspects).difference(*readable)
        asked = sorted({index for unit in doubts for index in unit}) or [
            index for index in sorted(others) if any(_is_filled(row.cells, [index]) for row in draws)
        ]
        if asked:
            raise self._question(asked, next(row for row in draws if _is_filled(row.cells, asked)))
        return decider if decider.units else None

    def _suspects(self) -> list[int]:
        table = self.fields.table
        used = {index for columns in table.fields.values() for index in columns}
        used |= set(standings_beside(table.header, table.first_rows))
        outcomes = table.fields.get("outcome", ())
        used -= {index for index in outcomes if any(map(_tells_of_a_decider, set(table.values(index))))}
        watched = [index for index in range(len(table.header)) if index not in used]
        for _row, cells in table if watched else ():
            filled = [index for index in watched if cells[index] and _says_something(cells[index])]
            if not (filled and (row := self.judge(cells))):
                continue
            (self.when_level if row.is_level else self.otherwise).update(filled)
            if row.is_level and min(self.when_level[index] for index in filled) <= SURVEYED_ROWS:
                self.level_rows.append(row)
                self.mentioning.update(index for index in filled if names_a_decider(cells[index]))
            elif not (watched := [index for index in watched if not self._is_ruled_out(index)]):
                break
        suspects = [index for index in watched if self.when_level[index] and self._goes_with_level_scores(index)]
        # A side may have scored nothing each time.
        return suspects + [
            index
            for index in watched
            if not self.when_level[index] + self.otherwise[index]
            and any(row.cells[index].strip() == "0" and _is_filled(row.cells, suspects) for row in self.level_rows)
        ]

    def _is_named(self, index: int) -> bool:
        return names_a_decider(self.fields.table.header[index])

    def _mentions_a_decider(self, index: int) -> bool:
        """A column of remarks may say "Bo won on penalties" among much else."""
        return self._is_named(index) or index in self.mentioning

    def _is_ruled_out(self, index: int) -> bool:
        is_common = self.otherwise[index] >= ROWS_TO_RULE_OUT + self.when_level[index]
        return is_common and not self._mentions_a_decider(index)

    def _goes_with_level_scores(self, index: int) -> bool:
        slips, heading = self.otherwise[index], read_heading(self.fields.table.header[index])
        has_scores = any(looks_like_score(row.cells[index]) for row in self.level_rows)
        if heading.kind == "draw" or not self._decisive_rows:
            return self._is_named(index) or (has_scores and not slips and heading.kind in ("draw", "unknown"))
        is_rare = slips * LEVEL_ROWS_PER_SLIP <= self.when_level[index] and slips < self._decisive_rows / 2
        return is_rare or self._mentions_a_decider(index)

    @cached_property
    def _decisive_rows(self) -> int:
        judged = (self.judge(cells) for cells in self.fields.table.first_rows)
        return sum(not row.is_level for row in judged if row)

    def _is_sure(self, unit: Unit) -> bool:
        rows = [row for row in self.level_rows if _is_filled(row.cells, unit)]
        if any(self.otherwise[index] for index in unit) or any(map(self._is_called_a_draw, rows)):
            return False
        is_unheard_of = read_heading(self.fields.table.header[unit[0]]) is UNKNOWN
        is_habit = is_unheard_of and min(len(rows), self._decisive_rows) >= ROWS_TO_BE_SURE
        if len(unit) == 2:
            return self._is_named(unit[0]) or is_habit
        if any(looks_like_number(row.cells[unit[0]].strip()) for row in rows):
            return False
        if not all(PAIR.search(row.cells[unit[0]]) for row in rows):
            return self._is_named(unit[0])
        # The higher score may be written first, whoever made it.
        drawn = [row for row in rows if row.score.leader is Winner.DRAW]
        winners = {_settles(Decider(self.fields, [unit]), row) for row in drawn}
        if len(winners) == 1 and len(drawn) >= ROWS_TO_SHOW_A_HABIT:
            return False
        return self._is_named(unit[0]) or is_habit

    def _is_called_a_draw(self, row: Played) -> bool:
        return self.fields.winner(row.cells, row.a, row.b) is Winner.DRAW

    def _units(self, columns: list[int]) -> list[Unit]:
        """Group the columns. Numeric ones are paired, one for each side, by the most similar headings."""
        table = self.fields.table
        rows = [row.cells for row in self.level_rows] + table.first_rows
        numeric = [index for index in sorted(columns) if _holds_numbers(rows, index)]
        units: list[Unit] = [(index,) for index in columns if index not in numeric]
        while numeric:
            left = numeric.pop(0)
            if not numeric:
                return [*units, (left,)]
            names = {index: _differences(table.header[left], table.header[index]) for index in numeric}
            labelled = [index for index in numeric if all(map(_label, names[index]))]
            numeric.remove(right := (labelled or numeric)[0])
            units.append((right, left) if self._is_b_first(*names[right]) else (left, right))
        return units

    def _is_b_first(self, left: str, right: str) -> bool:
        fields, header = self.fields, self.fields.table.header
        given = (_label(left) or left, _label(right) or right)
        scores = [fields.table.fields[name] for name in ("score_a", "score_b") if name in fields.table.fields]
        for a, b in filter(None, [(fields.a, fields.b), scores]):
            names = _differences(header[a[0]], header[b[0]])
            labels = tuple(read_heading(header[side[0]]).label for side in (a, b))
            for known in (names, labels, tuple(label[:1] for label in labels)):
                if known[0] != known[1] and known in (given, given[::-1]):
                    return known != given
        return fields.lists_b_first != (given[::-1] in OPPOSITES)

    def _question(self, columns: list[int], example: Played) -> Question:
        table = self.fields.table
        names = table.map_value(columns)
        message = _(
            "%(sides)s ended level, but “%(value)s” stands beside it under %(headings)s. Does that say who won?\n"
            "If so, use --map decider='%(names)s', and otherwise --map ignore='%(names)s'."
        ) % {
            "sides": " – ".join(" + ".join(side.names) for side in (example.a, example.b)),
            "value": printable(", ".join(example.cells[index].strip() for index in columns)),
            "headings": ", ".join(f"“{table.headings[index]}”" for index in columns),
            "names": names,
        }
        choices = {
            f"decider={names}": _("Yes, it decides matches that ended level"),
            f"ignore={names}": _("No, those matches are draws"),
        }
        return table.question(message, "map", choices)


def _settles(decider: Decider, row: Played) -> Winner | bool | None:
    """The winner that a row's decider gives, or `True` if it is unreadable, so that the row is reported."""
    try:
        return decider.winner(row)
    except Misfit:
        return True


def _says_something(text: str) -> bool:
    word = plain(text)
    if not word:
        return any(mark in text for mark in "✓✔*")
    is_a_draw = len(word) > 1 and VERDICTS.get(word) == Winner.DRAW
    return bool(word.strip("0")) and word not in NO and not is_a_draw and not is_blank(text)


def _tells_of_a_decider(text: str) -> bool:
    return names_a_decider(text) or bool(PAIR.search(text))


def _is_filled(cells: Cells, columns: Sequence[int]) -> bool:
    return any(_says_something(cells[index]) for index in columns)


def _holds_numbers(rows: list[Cells], index: int) -> bool:
    numbers = [looks_like_number(text) for cells in rows if not is_blank(text := cells[index].strip())]
    return sum(numbers) > len(numbers) / 2


def _differences(one: str, other: str) -> tuple[str, str]:
    """Two headings without their common beginning and ending."""
    one, other = plain(one), plain(other)
    for _each_end in range(2):
        alike = len(list(takewhile(bool, map(str.__eq__, one, other))))
        one, other = one[alike:][::-1], other[alike:][::-1]
    return one, other


def _label(text: str) -> str:
    return text if len(text) == 1 else read_heading(text).label
