"""Scores: in two cells, in one, or set by set."""

import re
import unicodedata
from collections.abc import Sequence
from typing import NamedTuple

from league.importing.rules.sheets.date_notation import looks_like_date
from league.importing.rules.sheets.errors import BadCell
from league.importing.rules.sheets.sheet import Winner
from league.importing.rules.sheets.vocabulary import MONTHS, NO_RESULT_YET, plain
from ratings.translation import gettext as _

MAX_SCORE = 999_999_999
MAX_SHOOT_OUT_LENGTH = 50
HALF = r"(?:1[/⁄]2|0?[.,]5)"
DASH = r"\s*(?:[-‐‑‒–—−:x/àa]|to|zu)\s*"
WHOLE_NUMBER = re.compile(r"\+?(\d{1,12})(?:[.,]0{1,2}|\.0{4,})?")  # But not 1.000, which may be a thousand.
EXPONENT = re.compile(r"\d(?:\.\d+)?e[+-]?\d\d?", re.IGNORECASE)
HALF_POINT = re.compile(HALF)
SHARED_POINT = re.compile(rf"{HALF}{DASH}{HALF}")
PAIR = re.compile(rf"(\d{{1,9}}){DASH}(\d{{1,9}})")
PAIRS = re.compile(rf"{PAIR.pattern}(?:[\s,;/|]+{PAIR.pattern})*[\s,;]*")
TWO_PAIRS = re.compile(rf"{PAIR.pattern}[^\d(]*\(\s*{PAIR.pattern}\s*\)")
AS_A_TIME = re.compile(r"(\d+:\d\d):00(?: AM)?")  # What a spreadsheet makes of 3:1. Nothing is lost.
AS_A_DATE = re.compile(r"\d\d?[-./ ]+([^\W\d]+)\.?|([^\W\d]+)[-./ ]+\d\d?")
# A half-time score, a tie-break, or a mention of extra time.
ASIDE = re.compile(r"\([\d\s,;:–-]+\)|\(?\b(?:a\.?e\.?t|ET|OT|n\.?\s?V)\b\.?\)?", re.IGNORECASE)
PENALTIES = r"(?:(?:on )?p(?:ens?|enalties|so)?|i\.?\s?E|t\.?a\.?b)\.?"
SHOOT_OUT = re.compile(
    rf"(?P<before>.+?)[\s,(\[]+(?P<said>{PENALTIES})?[\s:]*(?P<a>\d\d?){DASH}(?P<b>\d\d?)\s*(?(said)|{PENALTIES})[)\]]?",
    re.IGNORECASE,
)
RETIRED = re.compile(r"\bret(?:ired|d)?\b", re.IGNORECASE)
DEFAULTED = r"default(?:ed)?|def(?!.*\d)"  # Before a score, def. is short for defeated.
WALKED_OVER = re.compile(
    rf"\(?\b(?:w[/.]?o|walk[ -]?over|{DEFAULTED}|forfeit(?:ed)?|ff|no[ -]?show|forfait|kampflos)\b\.?\)?",
    re.IGNORECASE,
)

Pair = tuple[int, int]


class Score(NamedTuple):
    a: int | None
    b: int | None
    leader: Winner | None

    @classmethod
    def of(cls, a: int, b: int) -> "Score":
        return cls(a, b, Winner.A if a > b else Winner.B if b > a else Winner.DRAW)


NO_SCORE = Score(None, None, None)
HALF_EACH = Score(None, None, Winner.DRAW)


class BadScore(BadCell):
    def __init__(self, message: str, position: int) -> None:
        super().__init__(message)
        self.position = position  # Among the cells that were given.


def read_score_columns(cells: Sequence[str]) -> Score:
    """Side A's cells and then side B's: one each, or one each for every set."""
    texts = [_normalised(cell) for cell in cells]
    if all(map(HALF_POINT.fullmatch, texts)):
        return HALF_EACH
    points = [_read_number(text, position) for position, text in enumerate(texts)]
    count = len(cells) // 2
    pairs = []
    for position, (a, b) in enumerate(zip(points[:count], points[count:], strict=True)):
        if a is not None and b is not None:
            pairs.append((a, b))
        elif a is not None or b is not None:
            raise BadScore(_("One side has a score and the other has none."), position + count * (b is None))
    return _total(pairs, as_sets=count > 1)


def read_score_cells(cells: Sequence[str], *, as_sets: bool) -> Score:
    """Cells that each hold both sides' points, for the match or for any number of sets."""
    pairs = []
    for position, text in enumerate(map(_normalised, cells)):
        if len(cells) == 1 and SHARED_POINT.fullmatch(text):
            return HALF_EACH
        if len(cells) == 1 and (decided := _after_shoot_out(text)):
            return decided
        if found := pairs_in(text):
            pairs += found
        elif _became_a_date(text):
            raise BadScore(
                _("A spreadsheet seems to have turned this score into a date. Format it as text and retype it."),
                position,
            )
        elif not is_blank(text):
            raise BadScore(_("This is not a score. Write it like 3-1, or 21-15, 19-21, 21-18 for sets."), position)
    return _total(pairs, as_sets=as_sets or len(cells) > 1 or len(pairs) > 1)


def read_awarded_score(cells: Sequence[str], position: int) -> Score:
    """Such as 3-0 w/o. A walkover alone does not say who got it."""
    pairs = pairs_in(WALKED_OVER.sub("", _normalised(cells[0]))) if len(cells) == 1 else []
    if len(pairs) != 1 or pairs[0].count(0) != 1:
        message = _("This does not say who won. Name them in a Winner column, or write a walkover like 3-0 w/o.")
        raise BadScore(message, position)
    return Score.of(*pairs[0])


def _after_shoot_out(text: str) -> Score | None:
    """Keep the level score, and take the winner from the shoot-out."""
    if len(text) <= MAX_SHOOT_OUT_LENGTH and (match := SHOOT_OUT.fullmatch(text)):
        pairs = pairs_in(match["before"])
        if len(pairs) == 1 and pairs[0][0] == pairs[0][1]:
            return Score(*pairs[0], Score.of(int(match["a"]), int(match["b"])).leader)
    return None


def shoot_out_in_knockouts(text: str) -> Winner | None:
    """The 4-3 of `1-1 (4-3)` is more than was scored, so it is not the score at half-time."""
    if match := TWO_PAIRS.fullmatch(_normalised(text)):
        a, b, then_a, then_b = map(int, match.groups())
        if a == b < max(then_a, then_b) and then_a != then_b:
            return Score.of(then_a, then_b).leader
    return None


def pairs_in(text: str) -> list[Pair]:
    if match := AS_A_TIME.fullmatch(text):
        text = match[1]
    text = ASIDE.sub(" ", text).replace("[", " ").replace("]", " ").strip()
    return [(int(a), int(b)) for a, b in PAIR.findall(text)] if PAIRS.fullmatch(text) else []


def figures_in(text: str) -> list[Pair]:
    """The numbers in a score of any kind, for comparing it with another."""
    text = _normalised(text)
    if SHARED_POINT.fullmatch(text):
        return [(0, 0)]
    return pairs_in(text) or [(int(a), int(b)) for a, b in PAIR.findall(text)]


def looks_like_score(text: str) -> bool:
    text = _normalised(text)
    pairs = pairs_in(text)
    return bool(SHARED_POINT.fullmatch(text) or (pairs and max(map(max, pairs)) < 1000))  # 2011-12 is a season.


def looks_like_number(text: str) -> bool:
    return bool(WHOLE_NUMBER.fullmatch(text))


def is_blank(text: str) -> bool:
    """Whether a cell is empty or holds a placeholder for that. #N/A does not count: it is a broken formula."""
    return plain(text) in NO_RESULT_YET and "#" not in text


def _normalised(cell: str) -> str:
    return unicodedata.normalize("NFKC", cell).strip().removeprefix("'").removeprefix("=").strip('"')


def _read_number(text: str, position: int) -> int | None:
    if is_blank(text):
        return None
    if match := WHOLE_NUMBER.fullmatch(text):
        number = int(match[1])
    elif EXPONENT.fullmatch(text) and float(text).is_integer():
        number = int(float(text))
    else:
        raise BadScore(_("A score must be a whole number, and cannot be negative."), position)
    if number > MAX_SCORE:
        raise BadScore(_("A score can be at most %(limit)s.") % {"limit": f"{MAX_SCORE:,}"}, position)
    return number


def _total(pairs: list[Pair], *, as_sets: bool) -> Score:
    if as_sets and any(map(any, pairs)):
        return Score.of(sum(a > b for a, b in pairs), sum(b > a for a, b in pairs))
    return Score.of(*pairs[0]) if pairs else NO_SCORE


def _became_a_date(text: str) -> bool:
    match = AS_A_DATE.fullmatch(text)
    is_serial = len(text) == 5 and text.isdecimal()
    return is_serial or looks_like_date(text) or bool(match and plain(match[1] or match[2]) in MONTHS)
