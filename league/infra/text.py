"""Phrases that are stored untranslated, hashes, typed ids, and cells that look like spreadsheet formulas."""

import re
from hashlib import sha256

LARGEST_ID = 2**63 - 1
# Apostrophes that were already there count too, so that removing one is always right.
LOOKS_LIKE_FORMULA = re.compile(r"'*[=+\-@\t\r]")


class Phrase(str):
    """The site's own words, where a person might have typed theirs. They are translated when they are read.

    Mark the text with `gettext_noop`. The facts fill its `%(name)s` gaps. They are numbers, so they name nobody.
    """

    facts: dict[str, int]

    def __new__(cls, text: str, **facts: int) -> "Phrase":
        phrase = super().__new__(cls, text)
        phrase.facts = facts
        return phrase


def hashed(text: str) -> str:
    """A fast, unsalted hash for keys, fingerprints and long random tokens. Do not use it to hide guessable values."""
    return sha256(text.encode(errors="replace")).hexdigest()


def is_id(text: str) -> bool:
    return text.isdecimal() and len(text) < len(str(LARGEST_ID))


def guard_formula(cell: str) -> str:
    return f"'{cell}" if LOOKS_LIKE_FORMULA.match(cell) else cell


def unguard_formula(cell: str) -> str:
    return cell[1:] if cell.startswith("'") and LOOKS_LIKE_FORMULA.match(cell) else cell
