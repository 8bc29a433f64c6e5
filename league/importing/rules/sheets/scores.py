"""Scores as a spreadsheet holds them: in two cells, in one, or set by set. The notation is the site's own."""

import re
from collections.abc import Sequence
from contextlib import suppress
from functools import lru_cache
from typing import NamedTuple

from league.core.rules.notation import ANY_SPORT, parse_line, parse_score
from league.core.rules.scores import Pair, Scored, places_of, score_sets
from league.core.rules.sports import Scoring
from league.importing.rules.sheets.date_notation import looks_like_date
from league.importing.rules.sheets.errors import BadCell
from league.importing.rules.sheets.sheet import Winner
from league.importing.rules.sheets.vocabulary import DID_NOT_FINISH, MONTHS, NO_RESULT_YET, RESULTS, plain
from ratings.errors import Refused
from ratings.events import Details, Score
from ratings.translation import gettext as _

RACE_TIME = re.compile(r"(?:\d+:)+\d\d[.,]\d+")
NUMBER = re.compile(rf"[-+−]?(?:\d{{1,12}}(?:[.,]\d*)?|\.\d+|\d* ?½)|{RACE_TIME.pattern}")
EXPONENT = re.compile(r"\d(?:\.\d+)?e[+-]?\d\d?", re.IGNORECASE)
AS_A_TIME = re.compile(r"(\d+:\d\d):00(?: AM)?")  # What a spreadsheet makes of 3:1. Nothing is lost.
AS_A_DATE = re.compile(r"\d\d?[-./ ]+([^\W\d]+)\.?|([^\W\d]+)[-./ ]+\d\d?")
TIME_OF_DAY = re.compile(r"([01]?\d|2[0-3]):[0-5]\d(:\d\d)?")
PLACE = re.compile(r"[#=pt]?(\d{1,4})(?:\.0|[.=°º]|[^\W\d]{1,4})?", re.IGNORECASE)
LAST = 10_000
SAID_FIRST = re.compile(r"([^\W\d]+)[\s,:]*(?:\((\d[^()]*)\)|(\d.*))")  # W 3-1, or Lost (1-3).
RETIRED = re.compile(r"\bret(?:ired|d)?\b", re.IGNORECASE)
DEFAULTED = r"default(?:ed)?|def(?!.*\d)"  # Before a score, def. is short for defeated.
WALKED_OVER = re.compile(
    rf"\(?\b(?:w[/.]?o|walk[ -]?over|{DEFAULTED}|forfeit(?:ed)?|ff|no[ -]?show|forfait|kampflos)\b\.?\)?",
    re.IGNORECASE,
)


class Tally(NamedTuple):
    """The score of a match between two sides."""

    a: Score | None
    b: Score | None
    leader: Winner | None
    details: tuple[Details | None, Details | None] = (None, None)

    @classmethod
    def of(cls, scored: Sequence[Scored], scoring: Scoring = ANY_SPORT) -> "Tally":
        (a, of_a), (b, of_b) = scored
        is_plain = a != b and not scoring.lowest_wins
        leader = (Winner.A if a > b else Winner.B) if is_plain else Winner.by_places(*places_of(scored, scoring))
        return cls(a, b, leader, (of_a, of_b))

    @property
    def swapped(self) -> "Tally":
        return Tally(self.b, self.a, self.leader and self.leader.opposite, self.details[::-1])

    @property
    def sets(self) -> list[Pair]:
        a, b = self.details
        return list(zip(a.sets, b.sets, strict=True)) if a and b else []

    @property
    def figures(self) -> list[tuple[Score, Score]]:
        """The sets, or else the one pair of numbers."""
        return [*self.sets] or ([] if self.a is None or self.b is None else [(self.a, self.b)])

    def noting(self, a: dict[str, object], b: dict[str, object]) -> "Tally":
        """With more details for each side."""
        of_a, of_b = (each or Details() for each in self.details)
        return self._replace(details=(of_a._replace(**a), of_b._replace(**b)))  # type: ignore[arg-type]


NO_SCORE = Tally(None, None, None)


class BadScore(BadCell):
    def __init__(self, message: str, position: int) -> None:
        super().__init__(message)
        self.position = position  # Among the cells that were given.


def read_number(cell: str, position: int = 0) -> Score | None:
    text = _unquoted(cell)
    if is_blank(text):
        return None
    try:
        return parse_score(f"{float(text):f}" if EXPONENT.fullmatch(text) else text.removesuffix("."))
    except Refused as refusal:
        raise BadScore(str(refusal), position) from refusal


def read_numbers(cells: Sequence[str], scoring: Scoring) -> list[Score | None]:
    numbers = [read_number(cell, position) for position, cell in enumerate(cells)]
    for position, number in enumerate(numbers):
        if number and number < 0 and not scoring.negative_scores:
            raise BadScore(_("A score cannot be negative here. To allow that, turn on negative_scores."), position)
    return numbers


@lru_cache(1024)
def read_place(cell: str) -> int | None:
    """As in 2, 2nd or T2. Those who lost or did not finish share the last place."""
    if match := PLACE.fullmatch(cell.strip()):
        return int(match[1]) or None
    result = Winner.B if plain(cell) in DID_NOT_FINISH else RESULTS.get(plain(cell))
    return LAST if result == Winner.B else 1 if result else None


def read_score_columns(cells: Sequence[str], scoring: Scoring = ANY_SPORT) -> Tally:
    """Side A's cells and then side B's: one each, or one each for every set."""
    points, count = read_numbers(cells, scoring), len(cells) // 2
    pairs = []
    for position, (a, b) in enumerate(zip(points[:count], points[count:], strict=True)):
        if a is not None and b is not None:
            pairs.append((a, b))
        elif a is not None or b is not None:
            raise BadScore(_("One side has a score and the other has none."), position + count * (b is None))
    if count == 1 or not any(map(any, pairs)):
        return Tally.of([(each, None) for each in pairs[0]], scoring) if pairs else NO_SCORE
    if odd := [position for position, each in enumerate(points) if isinstance(each, float)]:
        raise BadScore(_("The score in a set must be a whole number."), odd[0])
    return Tally.of(score_sets([(int(a), int(b)) for a, b in pairs if a or b], ANY_SPORT))


def read_score_cells(cells: Sequence[str], scoring: Scoring = ANY_SPORT, *, as_sets: bool = False) -> Tally:
    """Cells that each hold both sides' points, for the match or for any number of sets."""
    if len(cells) > 1:
        tallies = [_read_line(cell, position, scoring, False) for position, cell in enumerate(cells)]
        played = [_as_typed(cell) for cell, tally in zip(cells, tallies, strict=True) if tally.a or tally.b]
        if not played:
            return next((each for each in tallies if each.leader), NO_SCORE)
        cells, as_sets = [" ".join(played)], True
    tally = _read_line(cells[0], 0, scoring, as_sets)
    if as_sets or not tally.details[0]:
        return tally
    # Among plain scores, 7-6(5) is one more of them.
    return Tally.of([(each, None) for each in tally.sets[0]], scoring) if len(tally.sets) == 1 else tally


def read_awarded_score(cells: Sequence[str], position: int) -> Tally:
    """Such as 3-0 w/o. A walkover alone does not say who got it."""
    pairs = figures_in(cells[0]) if len(cells) == 1 and not RETIRED.search(cells[0]) else []
    if len(pairs) != 1 or pairs[0].count(0) != 1:
        message = _("This does not say who won. Name them in a Winner column, or write a walkover like 3-0 w/o.")
        raise BadScore(message, position)
    return Tally.of([(each, None) for each in pairs[0]])


def read_unfinished_sets(scoring: Scoring, *cells: str) -> Tally:
    """The sets before a retirement, as in 6-4 2-0 ret."""
    text, is_retirement = RETIRED.subn("", " ".join(cells))
    with suppress(Refused):
        if is_retirement and not scoring.lowest_wins:
            return Tally.of(parse_line(text.replace("()", "").strip(",. "), scoring, as_sets=True, finished=False))
    return NO_SCORE


def shoot_out_in_knockouts(text: str) -> Tally | None:
    """The 4-3 of `1-1 (4-3)` is more than was scored, so it is not the score at half-time."""
    tally = tally_in(text) if "(" in text else NO_SCORE
    return tally if tally.a == tally.b and tally.leader in (Winner.A, Winner.B) else None


@lru_cache(4096)
def tally_in(text: str) -> Tally:
    """What a cell says, if it is both sides' scores."""
    try:
        return _parse(_as_typed(text), ANY_SPORT) if any(map(str.isnumeric, text)) else NO_SCORE
    except Refused:
        return NO_SCORE


def figures_in(text: str) -> list[tuple[Score, Score]]:
    """The numbers in a score of any kind, for comparing it with another."""
    return tally_in(RETIRED.sub("", WALKED_OVER.sub("", text)).rstrip(". ")).figures


def looks_like_score(text: str) -> bool:
    pairs = tally_in(text).figures
    return bool(pairs) and max(map(max, pairs)) < 1000  # 2011-12 is a season.


def looks_like_number(text: str) -> bool:
    return bool(NUMBER.fullmatch(text) or EXPONENT.fullmatch(text))


def is_blank(text: str) -> bool:
    """Whether a cell is empty or holds a placeholder for that. #N/A does not count: it is a broken formula."""
    return plain(text) in NO_RESULT_YET and "#" not in text


def _unquoted(cell: str) -> str:
    return cell.strip().removeprefix("'").removeprefix("=").strip('"')


def _as_typed(cell: str) -> str:
    text = _unquoted(cell)
    return match[1] if (match := AS_A_TIME.fullmatch(text)) else text


@lru_cache(4096)
def _read_line(cell: str, position: int, scoring: Scoring, as_sets: bool) -> Tally:
    """The sport has no say in what is a set, or rows would get other fingerprints when it is changed."""
    text = _as_typed(cell)
    try:
        return _parse(text, scoring, as_sets=as_sets, bare_shoot_out=False)
    except Refused as refusal:
        if is_blank(text):
            return NO_SCORE
        as_a_date = _("A spreadsheet seems to have turned this score into a date. Format it as text and retype it.")
        raise BadScore(as_a_date if _became_a_date(text) else str(refusal), position) from refusal


def _parse(text: str, scoring: Scoring, **how: bool) -> Tally:
    """After a W or an L, the score may be either way round."""
    said = SAID_FIRST.fullmatch(text)
    if not (said and (result := RESULTS.get(plain(said[1])))):
        return Tally.of(parse_line(text, ANY_SPORT, **how), scoring)
    tally, winner = Tally.of(parse_line(said[2] or said[3], ANY_SPORT, **how), scoring), Winner(result)
    if winner is Winner.DRAW and tally.leader is not winner:
        raise Refused(_("A draw needs level scores."))
    return (tally if tally.leader in (winner, Winner.DRAW) else tally.swapped)._replace(leader=winner)


def _became_a_date(text: str) -> bool:
    match = AS_A_DATE.fullmatch(text)
    is_serial = len(text) == 5 and text.isdecimal()
    return is_serial or looks_like_date(text) or bool(match and plain(match[1] or match[2]) in MONTHS)
