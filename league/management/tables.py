"""Plain columns for a terminal. Rich's tables take far too long over 20,000 rows, and cut names to fit."""

import re
from collections.abc import Sequence

from rich.cells import cell_len

# What a terminal would obey rather than show: control codes, and changes of writing direction.
UNPRINTABLE = re.compile(r"[\x00-\x1f\x7f-\x9f\u202a-\u202e\u2066-\u2069]")


def aligned(headings: Sequence[str], rows: Sequence[Sequence[object]]) -> str:
    """Text goes to the left of its column, and numbers to the right."""
    columns = []
    for heading, *values in zip(headings, *rows, strict=True):
        cells = [UNPRINTABLE.sub("?", "" if value is None else str(value)) for value in (heading, *values)]
        width = max(map(cell_len, cells))
        justify = str.ljust if any(isinstance(value, str) for value in values) else str.rjust
        columns.append([justify(cell, width + len(cell) - cell_len(cell)) for cell in cells])
    return "\n".join("  ".join(line).rstrip() for line in zip(*columns, strict=True))
