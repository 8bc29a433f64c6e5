"""Give each side a column of its own where one cell names both, as in "Ada v Bo"."""

import re
from collections.abc import Iterator
from dataclasses import dataclass

from league.importing.rules.sheets.grid import Row
from league.importing.rules.sheets.table import DerivedTable, Table

VERSUS = re.compile(r"\s(?:vs?\.?|versus|against|gegen|contre|contra|tegen)\s", re.IGNORECASE)
DASH = re.compile(r"\s[-–—:x]\s")


def two_sides_in(cell: str) -> list[str]:
    """Empty unless there is just one place to cut."""
    return next((sides for mark in (VERSUS, DASH) if len(sides := mark.split(cell)) == 2), [])


@dataclass(frozen=True)
class _Parted:
    table: Table

    def __iter__(self) -> Iterator[Row]:
        column = self.table.fields["sides"][0]
        for number, cells in self.table:
            yield number, [*(two_sides_in(cells[column]) or (cells[column], "")), *cells]


def part_sides(table: Table) -> Table:
    heading = table.headings[table.fields["sides"][0]]
    fields = {name: [index + 2 for index in columns] for name, columns in table.fields.items()}
    fields |= {"side_a": [0], "side_b": [1]}
    return DerivedTable([heading, heading, *table.headings], _Parted(table), fields=fields)
