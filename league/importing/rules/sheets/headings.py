"""What a column's heading says about it, before its values are looked at."""

import re
import unicodedata
from collections.abc import Sequence, Set
from functools import lru_cache
from itertools import groupby, pairwise
from typing import NamedTuple

from league.importing.rules.sheets.vocabulary import (
    ABBREVIATED_HEADINGS,
    ASIDES,
    DECIDER_STEMS,
    DECIDERS,
    HEADING_WORDS,
    LOST,
    ORDINALS,
    PLACE_WORDS,
    TALLIES,
    VERDICTS,
    WHOLE_HEADINGS,
    WON,
    plain,
)

MAX_HEADING_LENGTH = 40
REMARK = re.compile(r"\(.*\)|\[.*\]")
SCORE_KINDS = ("score", "sets", "points")  # Most decisive first: "points" may well be league points.
NAME_KINDS = ("partner", "player", "team", "name")
NOT_LABELS = {*SCORE_KINDS, *NAME_KINDS, "set", "filler"}
OPPOSITES = [
    ("home", "away"),
    ("team1", "team2"),
    ("a", "b"),
    ("1", "2"),
    ("white", "black"),
    ("challenger", "opponent"),
    ("challenger", "defender"),
    ("left", "right"),
]
ORDINAL = re.compile(r"(\d+)(?:st|nd|rd|th|er|re|e|de|ste|eme|o|a|ter|ere|nde|ro|do|to)")
SIDES_NUMBER = re.compile(r"(?<=\w)[ _-]n[or]\.?[ _](?=[12ab]$)", re.IGNORECASE)
# Chinese and Japanese have no spaces, so each character is a word unless it is part of a known one.
HAN = "[\u4e00-\u9fff]"
TOKEN = re.compile(
    "|".join(
        [*(word for word in (*HEADING_WORDS, *ASIDES) if re.match(HAN * 2, word)), HAN, rf"(?:(?!{HAN})[^\W\d_])+|\d+"]
    )
)

FIRST_NUMBER = "#"

Marks = frozenset[str]


class Heading(NamedTuple):
    kind: str
    label: str = ""  # Which side it belongs to, as the sheet calls it: "home", "2", "red", "winner".


UNKNOWN = Heading("unknown")


@lru_cache(maxsize=1024)
def read_heading(text: str) -> Heading:
    if names_a_decider(REMARK.sub("", text)):  # Otherwise TB would be read as team B.
        return UNKNOWN
    if heading := _read(plain(text)):
        return heading
    # "Date (dd/mm/yy)" is a date, but "Player 1 (rating)" is no player.
    heading = _read(plain(REMARK.sub("", text)))
    return heading if heading and not heading.label and heading.kind not in NAME_KINDS else UNKNOWN


def is_heading(text: str) -> bool:
    """Whether a cell suggests that its row is the header. "A" or "P1" might as well be a result."""
    return len(plain(text)) > 2 and read_heading(text) is not UNKNOWN


def names_a_decider(text: str) -> bool:
    words = re.findall(r"[^\W\d_]+", text.replace(".", ""))
    return not DECIDERS.isdisjoint(map(plain, words)) or any(stem in plain(text) for stem in DECIDER_STEMS)


@lru_cache(maxsize=1024)
def words_of(heading: str) -> tuple[str, ...]:
    """What each word of any heading means, or else the word itself: `blue_p1_id` is blue, player, 1, id."""
    whole = plain(heading)[: MAX_HEADING_LENGTH * 2]
    if ordinal := ORDINAL.fullmatch(whole) or re.fullmatch(r"(\d+)[.°]", heading.strip()):
        return "place", ordinal[1]
    if whole in ABBREVIATED_HEADINGS:
        return tuple(_words(ABBREVIATED_HEADINGS[whole]) or ())
    words: list[str] = []
    # Match no is an aside, but Member no 1 is a side's.
    for token in _tokens(SIDES_NUMBER.sub(" id ", heading)):
        meaning = "won" if token in WON else "place" if token in PLACE_WORDS else "aside" if token in ASIDES else ""
        if token in ORDINALS:
            words += ["place", ORDINALS[token]]
        elif token in LOST:
            words.append("lost")
        elif meaning or WHOLE_HEADINGS.get(token) == "result":
            words += [meaning or "result"]
        elif token in HEADING_WORDS or (token[4:] and _words(token)):
            words += _words(token) or ()
        else:
            words.append(token)
    # An id is an aside unless it is a player's or a side's, as in P1 id and Winner id.
    return ("aside",) if words == ["id"] or whole == "" != heading.strip() else tuple(words)


@lru_cache(maxsize=1024)
def marks_of(heading: str) -> Marks:
    """Whatever may tell this heading from another: its words as written and as meant, alone and with their numbers."""
    words = words_of(heading)
    # A set's number is no side's.
    numbered = [(word, number) for word, number in pairwise(("", *words)) if number.isdigit() and word != "set"]
    numbers = [each for word, number in numbered for each in (number, word + number)]
    leading = [FIRST_NUMBER + number for _word, number in numbered[:1]]
    others = [each for each in (*words, *_tokens(heading)) if not each.isdigit()]
    return frozenset([*others, *numbers, *leading, read_heading(heading).label]) - {"", "filler"}


def contrast(one: Sequence[Marks], other: Sequence[Marks]) -> tuple[Marks, Marks]:
    """For two groups of headings, what all of each group have and none of the other."""
    if not (one and other):
        return frozenset(), frozenset()
    return one[0].intersection(*one).difference(*other), other[0].intersection(*other).difference(*one)


def order_of(pair: Sequence[Set[str]], sides: Sequence[Set[str]], *, exactly: bool = False) -> int:
    """Positive if a pair of contrasting headings goes with two others in this order, and negative if in the other."""

    def likeness(one: Set[str], other: Set[str]) -> int:
        return 2 * len(one & other) or (
            not exactly and any(a.startswith(b) or b.startswith(a) for a in one for b in other)
        )

    def fit(first: Set[str], second: Set[str]) -> int:
        a, b = likeness(first, sides[0]), likeness(second, sides[1])
        # The opponent's column is the only one that needs saying so.
        return a + b if (a and b) or "opponent" in second & sides[1] else 0

    return fit(*pair) - fit(*pair[::-1])


def _tokens(heading: str) -> list[str]:
    """The words as written, parted at capitals and digits too. A heading of two letters is taken for initials."""
    bare = "".join(each for each in unicodedata.normalize("NFKD", heading) if not unicodedata.combining(each))
    parted = "".join(" " * (a.islower() and b.isupper()) + b for a, b in pairwise(" " + bare[: MAX_HEADING_LENGTH * 2]))
    tokens = TOKEN.findall(re.sub(r"(?<=[A-Z])(?=[A-Z][a-z]{2})|(?<=\d)(?:st|nd|rd|th)\b", " ", parted))
    is_initials = len(tokens) == 1 and len(tokens[0]) == 2 and (tokens[0].isupper() or tokens[0].islower())
    return list(map(plain, tokens[0] if is_initials and plain(tokens[0]) not in ("id", *ASIDES) else tokens))


def _read(text: str) -> Heading | None:
    if text in WHOLE_HEADINGS:
        return Heading(WHOLE_HEADINGS[text])
    words = _words(ABBREVIATED_HEADINGS.get(text, text)) if len(text) <= MAX_HEADING_LENGTH else None
    if not words:
        return None
    if "set" in words and (number := next((word for word in words[words.index("set") :] if word.isdigit()), None)):
        del words[words.index(number, words.index("set"))]
        return Heading("set", _side_label(words))
    return _score_or_name(words)


def _score_or_name(words: list[str]) -> Heading | None:
    labels = [word for word in words if word not in NOT_LABELS]
    label = _side_label(words)
    if kind := next((kind for kind in SCORE_KINDS if kind in words), None):
        if not labels and "team" in words:
            return Heading("team_score")
        return Heading(kind, label) if len(labels) <= 1 else None
    if "set" in words or len(labels) > 2 or "".join(words).isdigit():
        return None
    if len(labels) == 2 and "partner" not in words:
        return Heading("player", label)
    if kind := next((kind for kind in NAME_KINDS if kind in words), None):
        return Heading(kind, label)
    return Heading("name", label) if label and "filler" not in words else None


def _side_label(words: list[str]) -> str:
    """The side that a heading names: 2 in "Player 1, team 2", and the winner in "Winner 2". "Player 2A" is unclear."""
    labels = [word for word in words if word not in NOT_LABELS]
    of_team = [word for before, word in pairwise(words) if before == "team" and word in labels]
    named = [word for word in labels if len(word) > 1]
    if named or of_team:
        return (named + of_team)[0]
    return labels[0] if labels and labels[0].isalpha() else "".join(labels)


def _words(text: str, *, is_start: bool = True) -> list[str] | None:
    """The meanings of the known words that spell a text exactly, longest first."""
    if not text:
        return []
    # An s only ends a word: Stones is not s, t, one, s.
    for length in range(len(text), int(is_start and text[0] == "s" != text), -1):
        if text[:length] in HEADING_WORDS and (rest := _words(text[length:], is_start=False)) is not None:
            return [HEADING_WORDS[text[:length]], *rest]
    return None


STANDINGS_HEADINGS = TALLIES | {word for word, meaning in HEADING_WORDS.items() if meaning in NAME_KINDS}
STANDINGS_HEADINGS |= {"player name", "team name", "équipe"}


def heads_standings(cells: Sequence[str]) -> bool:
    """Whether these headings belong to a table of standings: a name and tallies, but no opponent or match."""
    tallies = [cell for cell in cells if plain(cell) in TALLIES]
    if all(plain(cell) in VERDICTS for cell in tallies) and len(tallies) < 2:
        return False  # A lone W or L is somebody's result.
    others = [read_heading(cell) for cell in cells if is_heading(cell) and cell not in tallies]
    names = [heading for heading in others if heading.kind in NAME_KINDS]
    is_about_matches = any(heading.label or heading.kind in ("match", "sides", "date") for heading in others)
    is_about_matches |= any(character.isdigit() for cell in cells for character in cell)
    return 0 < len(names) == len(set(names)) and not is_about_matches


def standings_beside(header: Sequence[str], rows: Sequence[Sequence[str]]) -> list[int]:
    """The columns of any standings that an empty column parts from the results."""

    def values(index: int) -> list[str]:
        return [value for cells in rows if (value := cells[index].strip())]

    def lists_everyone_once(block: list[int]) -> bool:
        names = [values(index) for index in block if read_heading(header[index]).kind in NAME_KINDS]
        return any(len(each) == len(set(each)) for each in names)

    runs = groupby(range(len(header)), lambda index: bool(header[index].strip() or values(index)))
    blocks = [list(block) for is_used, block in runs if is_used]
    tables = [block for block in blocks if heads_standings([header[i] for i in block]) and lists_everyone_once(block)]
    return [index for block in tables for index in block] if len(tables) < len(blocks) else []
