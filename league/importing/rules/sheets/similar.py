"""Names that may be one person. They are for someone to review, and are never merged unasked."""

import re
from collections import defaultdict
from collections.abc import Iterable, Iterator

from league.importing.rules.sheets.vocabulary import plain

MIN_LETTERS_FOR_A_TYPO = 4  # Short names that differ by one letter, such as Bo and Jo, are different people.
MAX_SUGGESTIONS = 5  # For each name.
UNDECOMPOSABLE = str.maketrans({"ø": "o", "ł": "l", "đ": "d", "ı": "i", "æ": "ae", "œ": "oe"})


def similar_names(names: Iterable[str], known: Iterable[str] = ()) -> list[tuple[str, str]]:
    """Pairs of an earlier or known name and a new one, that differ by accents, punctuation, word order or one typo.

    Each name is filed under every spelling that is one letter shorter, so that no two are compared unless they meet.
    """
    is_new = dict.fromkeys(known, False)
    for name in names:
        is_new.setdefault(name, True)
    filed: defaultdict[str, list[str]] = defaultdict(list)
    pairs = []
    for name, new in is_new.items():
        earlier: dict[str, None] = {}
        for spelling in dict.fromkeys(_spellings(name)):
            earlier |= dict.fromkeys(filed[spelling][:MAX_SUGGESTIONS])
            filed[spelling].append(name)
        if new:
            alike = [other for other in earlier if _are_alike(other, name)]
            pairs += [(other, name) for other in alike[:MAX_SUGGESTIONS]]
    return pairs


def _letters(name: str) -> str:
    return plain(name).translate(UNDECOMPOSABLE) or name


def _words(name: str) -> str:
    return " ".join(sorted(map(_letters, name.split())))


def _spellings(name: str) -> Iterator[str]:
    letters = _letters(name)
    yield letters
    yield _words(name)
    if len(letters) >= MIN_LETTERS_FOR_A_TYPO:
        # Digits are kept, because Player 11 and Player 12 differ on purpose.
        yield from (letters[: letter.start()] + letters[letter.end() :] for letter in re.finditer(r"\D", letters))


def _are_alike(one: str, other: str) -> bool:
    if _words(one) == _words(other):
        return True
    first, second = _letters(one), _letters(other)
    if len(first) != len(second):
        return True  # They were filed under the same spelling, so one is the other with a letter left out.
    places = [index for index, (a, b) in enumerate(zip(first, second, strict=True)) if a != b]
    return len(places) <= 1 or (len(places) == 2 and sorted(first) == sorted(second))
