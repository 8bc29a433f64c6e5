"""Who won, according to a winner or result column."""

from functools import cached_property

from league.core.rules.names import name_key
from league.importing.rules.sheets.errors import BadCell
from league.importing.rules.sheets.headings import read_heading
from league.importing.rules.sheets.line_ups import ANY_SEPARATOR, LineUp
from league.importing.rules.sheets.scores import is_blank
from league.importing.rules.sheets.sheet import Winner
from league.importing.rules.sheets.table import Table
from league.importing.rules.sheets.vocabulary import NO, VERDICTS, YES, plain
from league.infra.text import unguard_formula
from ratings.translation import gettext as _

POINTS_FOR_A = {"1-0": "a", "0-1": "b", "0.5": "draw", "0,5": "draw", "½": "draw", "½-½": "draw", "=": "draw"}


class Winners:
    def __init__(self, table: Table, columns: list[int]) -> None:
        self.table, self.columns = table, columns

    def read(self, cell: str, side_a: LineUp, side_b: LineUp) -> Winner | None:
        """Read who won. Names are tried before words such as D for draw, so that a player called D can win."""
        key = name_key(unguard_formula(cell.strip()))
        named = {part.strip() for part in ANY_SEPARATOR.split(key)}
        by_name = [[key] == list(map(name_key, side.names)) for side in (side_a, side_b)]
        by_members = [named <= set(map(name_key, side.key.split("+"))) for side in (side_a, side_b)]
        for is_a, is_b in (by_name, by_members):
            if key and is_a != is_b:
                return Winner.A if is_a else Winner.B
        if verdict := self._verdicts.get(_word(key)):
            return Winner(verdict)
        if is_blank(cell):
            return None
        raise BadCell(_("This is neither of the sides. Write one side's name, or a, b or draw."))

    @cached_property
    def _verdicts(self) -> dict[str, str]:
        """What each value in the column means. The meaning of A or 0 depends on the column's other values."""
        used = {_word(value) for value in set(self.table.values(*self.columns))}
        verdicts = VERDICTS | POINTS_FOR_A
        for side, columns in zip("ab", self.table.sides, strict=True):
            heading = self.table.header[columns[0]]
            label = read_heading(heading).label
            verdicts |= {word: side for word in (plain(heading), label) if len(word) > 1}
            if label == "away" and "b" not in used:
                verdicts["a"] = side
        heading = self.table.header[self.columns[0]] if self.columns else ""
        if read_heading(heading).kind == "a_won":
            verdicts |= dict.fromkeys(YES, "a") | dict.fromkeys(NO, "b")
        if "h" in used:
            verdicts["a"] = "b"
        if "2" in used:
            verdicts["0"] = "draw"
        elif used & {"0.5", "0,5", "½"}:
            verdicts["0"] = "b"
        return verdicts


def looks_like_verdict(text: str) -> bool:
    return _word(text) in VERDICTS or text in POINTS_FOR_A or text == "0"


def _word(text: str) -> str:
    return text if text in POINTS_FOR_A else plain(text.removesuffix(".0"))
