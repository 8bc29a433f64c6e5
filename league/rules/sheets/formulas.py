"""Keep a cell that looks like a formula as text when a spreadsheet opens an export."""

import re

# Apostrophes that were already there count too, so that removing one is always right.
LOOKS_LIKE_FORMULA = re.compile(r"'*[=+\-@\t\r]")


def guard_formula(cell: str) -> str:
    return f"'{cell}" if LOOKS_LIKE_FORMULA.match(cell) else cell


def unguard_formula(cell: str) -> str:
    return cell[1:] if cell.startswith("'") and LOOKS_LIKE_FORMULA.match(cell) else cell
