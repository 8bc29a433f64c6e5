"""Who won on a level score: penalties, a deciding set, extra time. Such a column is known by where it is filled."""

import re
from collections import Counter
from collections.abc import Callable, Sequence
from dataclasses import dataclass, field
from functools import cached_property, lru_cache
from typing import NamedTuple

from league.core.rules.notation import PAIR
from league.importing.rules.sheets.draft import ROWS_TO_SHOW_A_HABIT
from league.importing.rules.sheets.errors import BadCell, Question, printable
from league.importing.rules.sheets.fields import CACHED_VALUES, Cells, Fields, Misfit
from league.importing.rules.sheets.headings import (
    OPPOSITES,
    UNKNOWN,
    Marks,
    contrast,
    marks_of,
    names_a_decider,
    order_of,
    read_heading,
    standings_beside,
    words_of,
)
from league.importing.rules.sheets.line_ups import LineUp
from league.importing.rules.sheets.scores import (
    NO_SCORE,
    Tally,
    is_blank,
    looks_like_number,
    looks_like_score,
    read_score_cells,
    read_score_columns,
)
from league.importing.rules.sheets.sheet import Winner
from league.importing.rules.sheets.table import SURVEYED_ROWS
from league.importing.rules.sheets.vocabulary import EXTRA_TIME, NO, VERDICTS, plain
from ratings.translation import gettext as _

ROWS_TO_BE_SURE = 3  # Of each kind, level and not, for a column whose heading says nothing.
ROWS_TO_RULE_OUT = 20
LEVEL_ROWS_PER_SLIP = 4
WON_BY = re.compile(r"(.{1,100}?) (?:won|wins|win|on|after)\b.*", re.IGNORECASE)
DECIDED = re.compile(
    r"\b(pens?|penalt(y|ies|is|ys)|penales|pks?|pso|shoot-?\s?out|tie-?\s?break\w*|decider|extra time|overtime|"
    r"a\.?e\.?t|golden goal|sudden death|elfmeter\w*|verl[aä]ngerung|i\.\s?E|n\.\s?V|tirs au but|t\.a\.b|rigori|"
    r"strafschop\w*|karn(e|ych))\b",
    re.IGNORECASE,
)

Unit = tuple[int, ...]  # One column, or side A's and side B's.


class Played(NamedTuple):
    cells: Cells
    a: LineUp
    b: LineUp
    score: Tally

    @property
    def is_level(self) -> bool:
        return self.score.leader is Winner.DRAW or (self.score.a is not None and self.score.a == self.score.b)


class Decider:
    def __init__(self, fields: Fields, units: Sequence[Unit], remarks: Sequence[int] = ()) -> None:
        self.fields, self.units, self.remarks = fields, sorted(units), remarks
        self.columns = sorted(index for unit in units for index in unit)

    def settle(self, row: Played) -> Tally | None:
        """What the last column that names a winner says, since penalties follow extra time."""
        found = [(unit, tally) for unit in self.units if (tally := self._read(unit, row)).leader]
        if not found or found[-1][1].leader is Winner.DRAW:
            return None
        tally, header = found[-1][1], self.fields.table.header
        words = [_words_about(header[each[0]], row.cells[each[0]]) for each, _tally in found]
        notes: dict[str, object] = {"extra_time": True} if any(each & EXTRA_TIME for each in words) else {}
        are_kicks = isinstance(tally.a, int) and isinstance(tally.b, int) and max(tally.a, tally.b) > 1
        if are_kicks and not words[-1] & EXTRA_TIME:
            return tally.noting(notes | {"penalties": tally.a}, notes | {"penalties": tally.b})
        return tally.noting(notes, notes) if notes else tally

    def can_read(self, rows: Sequence[Played]) -> bool:
        """Whether most of the cells can be read. The others will be reported as errors."""
        failures = 0
        for row in (filled := [row for row in rows if _is_filled(row.cells, self.columns)]):
            try:
                self.settle(row)
            except Misfit:
                failures += 1
        return failures < len(filled) / 2

    def _read(self, unit: Unit, row: Played) -> Tally:
        if not _is_filled(row.cells, unit):
            return NO_SCORE
        try:
            if len(unit) == 2:
                return read_score_columns([row.cells[index] for index in unit])
            return self._read_cell(row.cells[unit[0]].strip(), row)
        except BadCell as problem:
            if self._is_a_mere_remark(unit, row):
                return NO_SCORE
            message = _("This does not say who won. Write the winner's name, or both sides' scores in their order.")
            raise Misfit(unit, message) from problem

    def _is_a_mere_remark(self, unit: Unit, row: Played) -> bool:
        """In a column of remarks, one that speaks of no decider, number or side leaves a draw as it is."""
        text = row.cells[unit[0]]
        is_relevant = (
            DECIDED.search(text)
            or PAIR.search(text)
            or any(plain(name) in plain(text) for name in row.a.names + row.b.names)
        )
        return unit[0] in self.remarks and not is_relevant

    def _read_cell(self, text: str, row: Played) -> Tally:
        if plain(text) == "x":  # This could mean either a tick or a draw.
            raise BadCell
        if pair := PAIR.search(text.replace("–", "-")):
            words = [word for word in text.replace(pair[0], " ").split() if any(map(str.isalpha, word))]
            # Beside a name, as in "Bo 5-4", the score could be either way round.
            if all(names_a_decider(word) or word.lower() in ("on", "after") for word in words):
                tally = read_score_cells([pair[0] if words else text.strip("()[]")])
                return tally.swapped if self.fields.lists_b_first else tally
        won_by = WON_BY.fullmatch(text)
        return Tally(None, None, self.fields.winners.read(won_by[1] if won_by else text, row.a, row.b))


@dataclass
class Survey:
    """Records which rows have a value in each column that has no other use."""

    fields: Fields
    judge: Callable[[Cells], Played | None]
    level_rows: list[Played] = field(default_factory=list)
    when_level: Counter[int] = field(default_factory=Counter)
    otherwise: Counter[int] = field(default_factory=Counter)
    mentioning: set[int] = field(default_factory=set)
    remarks: list[int] = field(default_factory=list)
    """The columns that were ruled out early, though any later row of them may yet tell of penalties."""

    def find(self) -> Decider | None:
        """Find the deciding columns. Raises `Question` if it is unclear whether a column turns draws into wins."""
        table = self.fields.table
        mapped = list(table.fields.get("decider", ()))
        suspects = self._suspects()
        decided = self._units(mapped)
        readable = [unit for unit in self._units(suspects) if Decider(self.fields, [unit]).can_read(self.level_rows)]
        decider = Decider(
            self.fields, decided + [unit for unit in readable if self._is_sure(unit)], self._remarks_in(mapped)
        )
        draws = [row for row in self.level_rows if row.score.leader is Winner.DRAW and not _settles(decider, row)]
        doubts = [unit for unit in readable if any(_settles(Decider(self.fields, [unit]), row) for row in draws)]
        others = set(suspects).difference(*readable)
        asked = sorted({index for unit in doubts for index in unit}) or [
            index for index in sorted(others) if any(_is_filled(row.cells, [index]) for row in draws)
        ]
        if asked:
            raise self.question(asked, next(row for row in draws if _is_filled(row.cells, asked)))
        return decider if decider.units else None

    def remark_in(self, cells: Cells) -> int | None:
        """A column that was ruled out, and yet tells of a decider in this row."""
        for index in self.remarks:
            if not cells[index].isdecimal() and _remarks_on_a_decider(cells[index]):
                return index
        return None

    def _remarks_in(self, columns: list[int]) -> list[int]:
        decisive = (
            [row.cells for row in map(self.judge, self.fields.table.first_rows) if row and not row.is_level]
            if columns
            else []
        )
        return [index for index in columns if any(cells[index][:1].isalpha() for cells in decisive)]

    def _suspects(self) -> list[int]:
        table = self.fields.table
        used = {index for columns in table.fields.values() for index in columns}
        used |= set(standings_beside(table.header, table.first_rows))
        outcomes = table.fields.get("outcome", ())
        used -= {index for index in outcomes if any(map(_tells_of_a_decider, set(table.values(index))))}
        watched = [index for index in range(len(table.header)) if index not in used]
        unused = watched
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
        self.remarks = [index for index in unused if index not in watched]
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
            twins = [index for index in numeric if self._order(left, index)]
            numeric.remove(right := (twins or numeric)[0])
            order = self._order(left, right)
            units.append((right, left) if (order < 0 if order else self.fields.lists_b_first) else (left, right))
        return units

    def _order(self, left: int, right: int) -> int:
        """Positive if their headings say that the left column is side A's, and negative if side B's."""
        fields = self.fields

        def marks(a: int, b: int) -> tuple[Marks, Marks]:
            return contrast([marks_of(fields.table.header[a])], [marks_of(fields.table.header[b])])

        pair = marks(left, right)
        known = [marks(a[0], b[-1]) for a, b in ((fields.a, fields.b), (fields.scores, fields.scores)) if a]
        orders = [order_of(pair, each) for each in known]
        orders += [order_of(pair, ({a}, {b}), exactly=True) * (-1 if fields.lists_b_first else 1) for a, b in OPPOSITES]
        is_twin = sum(map(str.__ne__, *(words_of(fields.table.header[each]) for each in (left, right)))) <= 1
        return next(filter(None, orders), 0) if is_twin else 0

    def question(self, columns: list[int], example: Played) -> Question:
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
        return (found := decider.settle(row)) and found.leader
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


def _words_about(heading: str, cell: str) -> set[str]:
    text = f"{heading} {cell}"
    return {
        *map(plain, text.replace("_", " ").split()),
        *(word for word in EXTRA_TIME if word[3:] and word in plain(text)),
    }


@lru_cache(CACHED_VALUES)
def _remarks_on_a_decider(text: str) -> bool:
    """Among remarks, only whole words count, and not those as short as "so" and "et"."""
    return bool(DECIDED.search(text))
