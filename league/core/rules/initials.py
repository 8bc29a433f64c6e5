"""What stands in for the picture of a player who has none."""

import unicodedata
from functools import lru_cache
from zlib import crc32

# White can be read on each. The stylesheet has the same, as `avatar-0` and so on.
FILLS = ("#b42318", "#b54708", "#27479b", "#2f7a32", "#0e7569", "#1570a6", "#4a4fc4", "#8a3ab9", "#b4236c", "#566173")
JOINER = "\N{ZERO WIDTH JOINER}"


def fill_number(name: str) -> int:
    return crc32(name.encode()) % len(FILLS)


@lru_cache(2_000)
def initials(name: str) -> str:
    """Those of the first and last words. A symbol or a wide character fills the circle by itself."""
    starts = [start for word in name.split() if (start := _first_character(word))]
    letters = [start for start in starts if start[0].isalpha()]
    if not starts:
        return name[:1]
    # Two Arabic letters would join up, and read as a word.
    if len(letters) < 2 or starts[0] != letters[0] or not _pair_up(letters[0][0], letters[-1][0]):
        return _capital(starts[0])
    return _capital(letters[0]) + _capital(letters[-1])


def _pair_up(*letters: str) -> bool:
    return all(
        unicodedata.east_asian_width(each) != "W" and unicodedata.bidirectional(each) != "AL" for each in letters
    )


def _capital(character: str) -> str:
    """Leaves alone the likes of ß, whose capital is two letters."""
    return character.upper() if len(character.upper()) == len(character) else character


def _first_character(word: str) -> str:
    """The first letter, digit or symbol, with its accents, or all the parts of its emoji or flag."""
    found = ""
    for each in word:
        kind = unicodedata.category(each)
        if not found:
            found = each if kind[0] in "LN" or kind == "So" else ""
        elif kind[0] == "M" or kind == "Cf" or _is_skin_tone(each) or found[-1] == JOINER or _is_flag(found + each):
            found += each
        else:
            break
    return found


def _is_skin_tone(character: str) -> bool:
    return "\U0001f3fb" <= character <= "\U0001f3ff"


def _is_flag(text: str) -> bool:
    return len(text) == 2 and all("\U0001f1e6" <= each <= "\U0001f1ff" for each in text)
