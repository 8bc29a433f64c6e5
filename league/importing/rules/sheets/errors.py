"""The two ways in which a readable file is refused: it has bad rows, or it can be read in more than one way."""

from collections.abc import Container, Mapping, Sequence
from string import ascii_uppercase
from typing import NamedTuple

from league.importing.rules.sheets.sheet import Column
from ratings.errors import Refused
from ratings.translation import gettext as _
from ratings.translation import ngettext

MAX_LISTED_ERRORS = 100
MAX_BAD_ROWS = 10_000
"""So many can be corrected or skipped. Of any further ones, only the number is kept."""
MAX_QUOTED_LENGTH = 120


class RowError(NamedTuple):
    row: int
    column: str
    value: str
    message: str

    def __str__(self) -> str:
        if self.value:
            return _("Row %(row)s, column “%(column)s”, “%(value)s”: %(message)s") % self._asdict()
        return _("Row %(row)s, column “%(column)s”: %(message)s") % self._asdict()


class BadRows(Refused):
    """Gathers errors while a sheet is read, to be raised at the end if there are any."""

    def __init__(self) -> None:
        super().__init__()
        self.errors: list[RowError] = []
        self.unlisted = 0
        self.rows: set[int] = set()

    def add(self, row: int, column: str, value: str, message: str) -> None:
        self.rows.add(row)
        if len(self.rows) <= MAX_BAD_ROWS:
            self.errors.append(RowError(row, column, printable(value), message))
        else:
            self.unlisted += 1

    def extend(self, others: "BadRows", *, but: Container[int] = ()) -> None:
        for error in others.errors:
            if error.row not in but:
                self.add(*error)
        self.unlisted += others.unlisted

    def without(self, rows: Container[int] = ()) -> "BadRows":
        rest = BadRows()
        rest.extend(self, but=rows)
        return rest

    def raise_if_any(self) -> None:
        if self.errors:
            self.errors.sort(key=lambda error: error.row)
            raise self

    def __str__(self) -> str:
        count = len(self.errors) + self.unlisted
        heading = ngettext(
            "The sheet has %(count)s error, so nothing was imported.",
            "The sheet has %(count)s errors, so nothing was imported.",
            count,
        )
        lines = [heading % {"count": f"{count:,}"}, *map(str, self.errors[:MAX_LISTED_ERRORS])]
        if count > MAX_LISTED_ERRORS:
            lines.append(_("… and %(count)s more.") % {"count": f"{count - MAX_LISTED_ERRORS:,}"})
        return "\n".join(lines)


class Question(Refused):
    """Answered by setting the attribute of `Options` that `option` names. `choices` maps answers to their labels.

    If `option` is "map", each answer is a `FIELD=COLUMN` to add to `Options.columns`.
    """

    def __init__(
        self,
        message: str,
        *,
        option: str,
        choices: Mapping[str, str],
        columns: Sequence[Column] = (),
        sample: Sequence[Sequence[str]] = (),
    ) -> None:
        super().__init__(message)
        self.option = option
        self.choices = choices
        self.columns = columns
        self.sample = sample


class BadCell(Exception):
    """A value that cannot be read. Whoever catches this knows its row and column."""


def column_letter(index: int) -> str:
    rest, last = divmod(index, len(ascii_uppercase))
    return (column_letter(rest - 1) if rest else "") + ascii_uppercase[last]


def printable(text: str) -> str:
    """A cell as it can be quoted on one line of a terminal."""
    text = " ".join(text.split())
    if len(text) <= MAX_QUOTED_LENGTH and text.isprintable():
        return text
    quoted = "".join(character if character.isprintable() else "�" for character in text[:MAX_QUOTED_LENGTH])
    return quoted + "…" * (len(text) > MAX_QUOTED_LENGTH)
