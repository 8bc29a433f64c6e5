"""The bookkeeping of laying out a table: which columns have been given a field, and what the others hold."""

from collections.abc import Callable, Iterable
from dataclasses import replace

from league.importing.rules.sheets.errors import Question
from league.importing.rules.sheets.headings import read_heading, standings_beside
from league.importing.rules.sheets.scores import is_blank
from league.importing.rules.sheets.table import Table
from ratings.translation import gettext as _

MAX_LISTED_HEADINGS = 40


class Draft:
    def __init__(self, table: Table) -> None:
        self.table = table
        self.fields: dict[str, list[int]] = {}
        self.free = dict(enumerate(map(read_heading, table.header)))
        for index in standings_beside(table.header, table.first_rows):
            del self.free[index]
        self.side_labels = ("a", "b")

    def __getitem__(self, field: str) -> list[int]:
        return self.fields.get(field, [])

    def assign(self, field: str, columns: list[int]) -> None:
        self.fields[field] = columns
        for index in columns:
            self.free.pop(index, None)

    def offer(self, field: str, columns: list[int]) -> None:
        """Assign columns to a field, unless it has some already."""
        if columns and field not in self.fields:
            self.assign(field, columns)

    def headed(self, *kinds: str, label: str = "") -> list[int]:
        return [index for kind in kinds for index, heading in self.free.items() if heading == (kind, label)]

    def unheaded(self, columns: Iterable[int]) -> list[int]:
        """The columns with no heading of their own, perhaps because a neighbour's heading is merged over them."""
        return [index for index in columns if index in self.free and not self.table.header[index].strip()]

    def holding(self, columns: list[int], test: Callable[[str], object]) -> list[int]:
        """The columns whose values mostly pass a test. The other values will be reported as errors."""
        passes = {index: [bool(test(value)) for value in self.values(index)] for index in columns}
        return [index for index, passed in passes.items() if passed and sum(passed) >= len(passed) / 2]

    def values(self, index: int) -> list[str]:
        return [value for cells in self.table.first_rows if (value := cells[index].strip()) and not is_blank(value)]

    def as_table(self) -> Table:
        return replace(self.table, fields={field: columns for field, columns in self.fields.items() if columns})

    def question(self, problem: str, answer: str) -> Question:
        headings = ", ".join(f"“{heading}”" for heading in self.table.headings[:MAX_LISTED_HEADINGS])
        return self.as_table().question(
            _("%(problem)s Use %(answer)s. The columns are %(headings)s.")
            % {"problem": problem, "answer": answer, "headings": headings},
            "columns",
        )
