"""Who won, according to a winner or result column."""

import re
from collections.abc import Collection
from functools import cached_property

from league.core.rules.names import name_key
from league.importing.rules.sheets.errors import BadCell
from league.importing.rules.sheets.headings import Marks, contrast, marks_of, order_of, read_heading, words_of
from league.importing.rules.sheets.line_ups import ANY_SEPARATOR, LineUp
from league.importing.rules.sheets.scores import is_blank
from league.importing.rules.sheets.sheet import Winner
from league.importing.rules.sheets.table import Table
from league.importing.rules.sheets.vocabulary import (
    HEADING_WORDS,
    INITIALS,
    NO,
    SIGNS,
    VERDICTS,
    WON,
    WON_OR_LOST,
    YES,
    plain,
)
from league.infra.text import unguard_formula
from ratings.translation import gettext as _

MARGIN = re.compile(r"[-+]?\d{1,9}")
HALVES = {"0.5", "0,5", ".5", "½"}
POINTS_FOR_A = {"1-0": "a", "0-1": "b", "½-½": "draw", "=": "draw"} | dict.fromkeys(HALVES, "draw")


class Winners:
    def __init__(self, table: Table, columns: list[int], first_won: str | None = None) -> None:
        """`first_won` is a value that the organiser says stands for a win by side A."""
        self.table, self.columns, self.first_won = table, columns, plain(first_won or "")

    @staticmethod
    def spell_it_out(cells: Collection[str]) -> bool:
        """Whether the values can only be results, whatever their heading."""
        used = set(map(_word, cells)) - {"", "-"}
        return (
            len(used & WON_OR_LOST.keys()) > 1
            or {*cells} == {"+", "-"}
            or (bool(used & HALVES) and used <= {"0", "1", *HALVES})
        )

    def read(self, cell: str, side_a: LineUp, side_b: LineUp) -> Winner | None:
        """Read who won. Names are tried before words such as D for draw, so that a player called D can win."""
        key = name_key(unguard_formula(cell.strip()))
        named = {part.strip() for part in ANY_SEPARATOR.split(key)}
        by_name = [[key] == list(map(name_key, side.names)) for side in (side_a, side_b)]
        by_members = [named <= set(map(name_key, side.key.split("+"))) for side in (side_a, side_b)]
        for is_a, is_b in (by_name, by_members):
            if key and is_a != is_b:
                return Winner.A if is_a else Winner.B
        if verdict := self._verdicts.get(word := _word(key)) or self._verdicts.get(HEADING_WORDS.get(word, "")):
            return Winner(verdict)
        if is_blank(cell):
            return None
        raise BadCell(_("This is neither of the sides. Write one side's name, or a, b or draw."))

    @cached_property
    def ticks_only_wins(self) -> bool:
        is_crossed = {*map(plain, self._values)} == {"x"} and plain(self.table.header[self.columns[0]]) in WON
        return is_crossed or {*map(SIGNS.get, self._values)} == {"won"}

    @cached_property
    def _values(self) -> set[str]:
        return set(self.table.values(*self.columns))

    @cached_property
    def _verdicts(self) -> dict[str, str]:
        """What each value in the column means. The meaning of A or 0 depends on the column's other values."""
        header = self.table.header
        used = set(map(_word, self._values)) - {"", "-"}
        marks = contrast(*([marks_of(header[index]) for index in side if header[index]] for side in self.table.sides))
        verdicts = VERDICTS | POINTS_FOR_A | _numbers(used) | self._by_headings(used, marks)
        verdicts |= {"-": "b"} if "+" in self._values else {}
        if len(used) > 1 and not used <= verdicts.keys():
            verdicts |= next((codes for codes in INITIALS if used <= codes.keys()), {})
        heading = header[self.columns[0]] if self.columns else ""
        is_of_b = marks_of(heading) & marks[1] and not marks_of(heading) & marks[0]
        if is_of_b and read_heading(heading).label:
            verdicts |= {word: Winner(side).opposite for word, side in WON_OR_LOST.items()}
        if self.ticks_only_wins:
            verdicts["x"] = verdicts["won"]
        if read_heading(heading).kind == "a_won":
            verdicts |= dict.fromkeys(YES, "a") | dict.fromkeys(NO, "b")
        elif used <= YES | NO and ("won" in words_of(heading) or not used <= {"0", "1"}):
            yes, no = "ba" if is_of_b else "ab"
            verdicts |= dict.fromkeys(YES, yes) | dict.fromkeys(NO, no)
        if self.first_won in used:
            others = {word for word in used if verdicts.get(word) != "draw"} - {self.first_won}
            verdicts |= dict.fromkeys(others if len(others) == 1 else (), "b") | {self.first_won: "a"}
        return verdicts

    def _by_headings(self, used: set[str], marks: tuple[Marks, Marks]) -> dict[str, str]:
        """The values that stand for a side's heading."""
        verdicts: dict[str, str] = {}
        for side, columns, own in zip("ab", self.table.sides, marks, strict=True):
            heading = self.table.header[columns[0]]
            verdicts |= {word: side for word in (plain(heading), read_heading(heading).label, *own) if len(word) > 1}
            if "away" in own and "b" not in used:
                verdicts["a"] = side
        # R and B may stand for the headings Red and Blue, and Red and Blue for the headings R1 and B1.
        codes = sorted(word for word in used if VERDICTS.get(word) != "draw")
        if len(codes) == 2 and (order := order_of([{each} for each in codes], marks)):
            verdicts |= dict(zip(codes, "ab" if order > 0 else "ba", strict=True))
        return verdicts | ({"a": "b"} if "h" in used else {})


def _numbers(used: set[str]) -> dict[str, str]:
    """Side A's margin, or the winner's number, or side A's points."""
    margins = {word: int(word) for word in used if MARGIN.fullmatch(word)}
    if min(margins.values(), default=0) < 0:
        return {word: Winner.by_places(0, margin) for word, margin in margins.items()}
    return {"0": "draw"} if "2" in used else {"0": "b"} if used & HALVES or used == {"0", "1"} else {}


def looks_like_verdict(text: str) -> bool:
    return _word(text) in VERDICTS or text in POINTS_FOR_A or text == "0"


def _word(text: str) -> str:
    text = text.removesuffix(".0")
    return text if text in (*POINTS_FOR_A, "-") or MARGIN.fullmatch(text) else SIGNS.get(text) or plain(text)
