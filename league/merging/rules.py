"""Finding where a text may name somebody."""

import re
from collections.abc import Collection, Iterable, Iterator
from functools import cache
from typing import NamedTuple

from league.core.rules.names import name_key, without_accents

LETTER = r"[^\W\d_]"
BETWEEN_WORDS = r"[\W_]*"
# Shorter Latin words are initials, or the likes of "de".
SHORTEST_WORD = 3
# From this length, a word is also found with an ending, as in "Okoyes".
SHORTEST_STEM = 5


class Span(NamedTuple):
    start: int
    end: int
    is_whole: bool
    """It is all of a name, and not just one of its words."""
    is_distinctive: bool
    """It is all of a name that has several words, or that the site has put in quotes."""
    is_as_written: bool
    """It has the capitals that the name has: "Will", and not "will"."""

    def is_inside(self, other: "Span") -> bool:
        return other.start <= self.start and self.end <= other.end and self[:2] != other[:2]


class NameFinder:
    """Finds names and their words in any case or width, without accents, and as a file name would join them."""

    def __init__(self, names: Iterable[str]) -> None:
        names = list(names)
        self._wholes = {tuple(words) for name in names if (words := _words(_fold(name)[0]))}
        self._as_written = {word for name in names for word in _words(name)}
        self.words = {word for whole in self._wholes for word in whole if _is_telling(word)}
        terms = sorted(self._wholes | {(word,) for word in self.words}, key=lambda term: -len("".join(term)))
        self._terms = [(term, re.compile(BETWEEN_WORDS.join(map(re.escape, term)))) for term in terms]

    def spans(self, text: str) -> list[Span]:
        """In order. Where two overlap, the longer name is found."""
        plain, origin = _fold(text)
        spans: list[Span] = []
        for term, pattern in self._terms:
            for found in pattern.finditer(plain):
                start, stem_end = origin[found.start()], origin[found.end()]
                end = next(index for index in range(stem_end, len(text) + 1) if _is_boundary(text, index))
                takes_an_ending = len(term[-1]) >= SHORTEST_STEM and text[stem_end:end].isalpha()
                fits = _is_boundary(text, start) and (end == stem_end or takes_an_ending)
                if fits and not any(start < each.end and each.start < end for each in spans):
                    is_whole = term in self._wholes and end == stem_end
                    is_as_written = self._as_written.issuperset(_words(text[start:end]))
                    stands_out = len(term) > 1 or text[start - 1 : start] + text[end : end + 1] == "“”"
                    spans.append(Span(start, end, is_whole, is_whole and stands_out, is_as_written))
        return sorted(spans)


def replace_spans(text: str, spans: Collection[Span], replacement: str) -> str:
    for span in sorted(spans, reverse=True):
        text = text[: span.start] + replacement + text[span.end :]
    return text


def texts_in(value: object) -> Iterator[str]:
    """Every string in some JSON, keys included."""
    if isinstance(value, str):
        yield value
    elif isinstance(value, dict | list | tuple):
        for each in value.items() if isinstance(value, dict) else value:
            yield from texts_in(each)


def _words(name: str) -> list[str]:
    """A name of symbols alone is one word."""
    return re.findall(r"[^\s_.,;:/()\[\]&+'\u2019\"-]+", name) or name.split()


def _is_telling(word: str) -> bool:
    return bool(re.search(LETTER, word)) and len(word) >= (SHORTEST_WORD if word.isascii() else 2)


def _fold(text: str) -> tuple[str, list[int]]:
    """The text as it is searched, and where in the original each of its characters, and its end, came from."""
    pieces = list(map(_fold_character, text))
    return "".join(pieces), [index for index, piece in enumerate(pieces) for _each in piece] + [len(text)]


@cache
def _fold_character(character: str) -> str:
    is_accent = "\u0300" <= character <= "\u036f"
    return " " if character.isspace() else "" if is_accent else without_accents(name_key(character))


def _is_boundary(text: str, index: int) -> bool:
    """Whether a name can start or end here. Scripts without capitals may not space words, so there it always can."""
    if not 0 < index < len(text):
        return True
    before, after = text[index - 1], text[index]
    if before.isdigit() and after.isdigit():
        return False
    is_in_a_word = all(each.lower() != each.upper() for each in (before, after))
    return not is_in_a_word or (before.islower() and after.isupper())
