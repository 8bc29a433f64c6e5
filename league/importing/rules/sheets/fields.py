"""Read one field of a row at a time."""

from collections.abc import Callable, Sequence
from contextlib import suppress
from functools import cached_property, lru_cache, partial
from operator import itemgetter
from typing import TypeVar

from league.core.rules.names import fingerprint_key, tidy_name
from league.importing.rules.sheets.dates import NO_MOMENT, Dates
from league.importing.rules.sheets.draft import ROWS_TO_SHOW_A_HABIT
from league.importing.rules.sheets.errors import BadCell
from league.importing.rules.sheets.headings import contrast, marks_of, order_of, read_heading
from league.importing.rules.sheets.line_ups import LineUp, LineUps
from league.importing.rules.sheets.score_columns import follow_partners
from league.importing.rules.sheets.scores import (
    NO_SCORE,
    RETIRED,
    WALKED_OVER,
    BadScore,
    Tally,
    figures_in,
    looks_like_number,
    read_awarded_score,
    read_numbers,
    read_score_cells,
    read_score_columns,
    read_unfinished_sets,
    shoot_out_in_knockouts,
    tally_in,
)
from league.importing.rules.sheets.sheet import WALKOVER, Winner
from league.importing.rules.sheets.similar import similar_names
from league.importing.rules.sheets.table import Table
from league.importing.rules.sheets.vocabulary import NOT_PLAYED, SEATS, VERDICTS, YES, plain
from league.importing.rules.sheets.winners import Winners
from league.infra.text import unguard_formula
from ratings.translation import gettext as _

CACHED_VALUES = 50_000  # For each field. Most values recur, but a million timestamps do not.

T = TypeVar("T")
Cells = list[str]


class Misfit(Exception):
    """What is wrong with some columns of a row."""

    def __init__(self, columns: Sequence[int], message: str) -> None:
        self.columns, self.message = columns, message


class Fields:
    def __init__(self, table: Table, line_ups: LineUps, dates: Dates, notes: list[str]) -> None:
        self.table, self.line_ups, self.notes = table, line_ups, notes

        def columns(field: str) -> list[int]:
            return list(table.fields.get(field, ()))

        self.a_is_winner = not columns("side_a")
        self.a, self.b = table.sides
        self.when = columns("played_at")
        self.scores = columns("score_a") + columns("score_b") or columns("score")
        self.verdict = columns("draw") if self.a_is_winner else columns("winner") or columns("loser")
        self.names_a_winner = self.a_is_winner or bool(self.verdict)
        self._are_added = "score_a" in table.fields and follow_partners(self.scores, self.a + self.b)
        self.lists_b_first = columns("score_a") > columns("score_b")

        self.winners = Winners(table, self.verdict, line_ups.options.wins)
        self.side_a = _reader(self.a, line_ups.read, LineUp((), ""))
        self.side_b = _reader(self.b, line_ups.read, LineUp((), ""))
        self.moment = _reader(self.when, partial(dates.read, table), NO_MOMENT)
        self.score = _reader(self.scores, self._parse_score, NO_SCORE)
        if columns("seat"):
            self.score = partial(_in_order_of_sides, self.score, _reader(columns("seat"), _parse_seat, "a"))
        self.sets = _reader(columns("sets"), _parse_sets, NO_SCORE)
        self.is_neutral = _reader(columns("neutral"), lambda cell: plain(cell) in YES, False)
        self.undecided_score = _reader(self.scores, _parse_undecided_score, NO_SCORE)
        self.unfinished_sets = _reader(columns("score"), partial(read_unfinished_sets, table.scoring), NO_SCORE)
        self.shoot_out = _reader(columns("score")[-1:], shoot_out_in_knockouts, None)
        self.says_not_played = _reader(self.scores, lambda *cells: not NOT_PLAYED.isdisjoint(map(plain, cells)), False)
        self.outcome = _reader(columns("outcome") + self.scores, self._parse_outcome, self._parse_outcome(""))

    def winner(self, cells: Cells, a: LineUp, b: LineUp) -> Winner | None:
        if self.a_is_winner and not self.verdict:
            return Winner.A
        text = "+".join(filter(str.strip, (cells[index] for index in self.verdict)))
        if self.a_is_winner:
            drew = plain(text) in YES or VERDICTS.get(plain(text)) == Winner.DRAW or text.strip() in ("✓", "✔")
            return Winner.DRAW if drew else Winner.A
        try:
            named = self.winners.read(text, a, b)
        except BadCell as problem:
            if not (named := self._misspelt_winner(text, cells, a, b)):
                raise Misfit(self.verdict, str(problem)) from problem
        if not named and self.winners.ticks_only_wins and self.score(cells).leader in (Winner.A, Winner.B):
            named = self.winners.read("✗", a, b)
        return named.opposite if named and "winner" not in self.table.fields else named

    @cached_property
    def winners_score_comes_first(self) -> bool:
        if "score_a" in self.table.fields:
            headings = [self.table.header[index] for index in (self.scores[0], self.scores[-1], self.a[0], self.b[0])]
            a, b, *sides = ([marks_of(each)] for each in headings)
            if "winner" in a[0] or order_of(contrast(a, b), contrast(*sides)):
                return "winner" in a[0]
        leaders = []
        for _row, cells in self.table:
            with suppress(Misfit):
                leaders.append(self.score(cells).leader)
        if Winner.B in leaders or leaders.count(Winner.A) < ROWS_TO_SHOW_A_HABIT:
            return False
        self.notes.append(_("Scores were read with the winner's first."))
        return True

    def is_by_sets(self, tally: Tally) -> bool:
        has_several = len(self.scores) > (2 if "score_a" in self.table.fields else 1)
        return len(tally.sets) > 1 or (has_several and not self._are_added)

    def _misspelt_winner(self, text: str, cells: Cells, a: LineUp, b: LineUp) -> Winner | None:
        """Accept a slightly misspelt winner, such as Chris for Chriso, but only if the score agrees."""
        alike = [side for side, line_up in ((Winner.A, a), (Winner.B, b)) if similar_names([text], line_up.names)]
        return alike[0] if "winner" in self.table.fields and alike == [self.score(cells).leader] else None

    def _parse_score(self, *cells: str) -> Tally:
        if self.names_a_winner and any(map(RETIRED.search, cells)):
            return NO_SCORE
        for position, cell in enumerate(cells):
            if WALKED_OVER.search(cell):
                return NO_SCORE if self.names_a_winner else read_awarded_score(cells, position)
        if self._are_added:
            goals = read_numbers(cells, self.table.scoring)
            totals = [
                (round(sum(filter(None, side)), 3), None) for side in (goals[: len(self.a)], goals[len(self.a) :])
            ]
            return NO_SCORE if {*goals} == {None} else Tally.of(totals, self.table.scoring)
        if "score_a" in self.table.fields:
            return read_score_columns(cells, self.table.scoring)
        return read_score_cells(cells, self.table.scoring, as_sets=self._mostly_sets)

    def _parse_outcome(self, *cells: str) -> tuple[str | None, str]:
        """From the outcome's own cell, if there is one, and then the score's."""
        written = unguard_formula(cells[0].strip()) if "outcome" in self.table.fields else ""
        if not written and any(map(WALKED_OVER.search, cells)):
            written = WALKOVER
        return tidy_name(written) or None, fingerprint_key(written)

    @cached_property
    def _mostly_sets(self) -> bool:
        """Whether most scores are given set by set. If so, a lone 6-4 means one set to none."""
        column = self.scores[0]
        counts = [len(pairs) for cells in self.table.first_rows if (pairs := figures_in(cells[column]))]
        has_several = sum(count > 1 for count in counts) > len(counts) / 2
        return has_several or read_heading(self.table.header[column]).kind == "set"


def _parse_seat(cell: str) -> str:
    if plain(cell) not in SEATS:
        raise BadCell(_("This does not say whose score is first. Write White or Black, or Home or Away."))
    return SEATS[plain(cell)]


def _in_order_of_sides(score: Callable[[Cells], Tally], seat: Callable[[Cells], str], cells: Cells) -> Tally:
    tally = score(cells)
    return tally.swapped if tally.leader and seat(cells) == "b" else tally


def _parse_sets(*cells: str) -> Tally:
    """The score is in other columns, so a cell that cannot be read here costs only its details."""
    with suppress(BadScore):
        if len(cells) % 2 == 0 and any(map(looks_like_number, cells)):
            return read_score_columns(cells[::2] + cells[1::2])
        return tally_in(" ".join(cells))
    return NO_SCORE


def _parse_undecided_score(*cells: str) -> Tally:
    """In a row that names no winner, a walkover or a retirement must say who won."""
    for position, cell in enumerate(cells):
        if WALKED_OVER.search(cell) or RETIRED.search(cell):
            return read_awarded_score(cells, position)
    return NO_SCORE


def _reader(columns: Sequence[int], parse: Callable[..., T], absent: T) -> Callable[[Cells], T]:
    """A function that reads one field of a row, and parses each distinct value once, even a bad one."""
    if not columns:
        return lambda cells: absent
    pick = itemgetter(*columns)

    @lru_cache(CACHED_VALUES)
    def parse_picked(picked: str | tuple[str, ...]) -> T | Misfit:
        try:
            return parse(picked) if isinstance(picked, str) else parse(*picked)
        except BadScore as problem:
            return Misfit([columns[problem.position]], str(problem))
        except BadCell as problem:
            return Misfit(columns, str(problem))

    def read(cells: Cells) -> T:
        if isinstance(value := parse_picked(pick(cells)), Misfit):
            raise Misfit(value.columns, value.message)
        return value

    return read
