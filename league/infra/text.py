"""Hashing text, checking a typed id, and keeping a cell from being run as a spreadsheet formula."""

import re
from hashlib import sha256

LARGEST_ID = 2**63 - 1
# Apostrophes that were already there count too, so that removing one is always right.
LOOKS_LIKE_FORMULA = re.compile(r"'*[=+\-@\t\r]")


def hashed(text: str) -> str:
    """For keys, fingerprints and long random tokens. It is quick and unsalted, so it hides nothing guessable."""
    return sha256(text.encode(errors="replace")).hexdigest()


def is_id(text: str) -> bool:
    return text.isdecimal() and len(text) < len(str(LARGEST_ID))


def guard_formula(cell: str) -> str:
    return f"'{cell}" if LOOKS_LIKE_FORMULA.match(cell) else cell


def unguard_formula(cell: str) -> str:
    return cell[1:] if cell.startswith("'") and LOOKS_LIKE_FORMULA.match(cell) else cell
