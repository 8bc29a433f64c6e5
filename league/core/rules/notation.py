"""Scores as people write them: 2½, 1:23.456, 6-4 3-6 7-6(5), or 1-1 (4-3 pens)."""

import re
import unicodedata
from collections.abc import Sequence
from decimal import Decimal

from league.core.rules.scores import ANY_SPORT as ANY_SPORT
from league.core.rules.scores import (
    HasScore,
    Pair,
    Scored,
    Tiebreak,
    score_sets,
    sets_of,
    sets_won,
    tidy,
    tiebreaks_of,
)
from league.core.rules.sports import Scoring
from ratings.errors import Refused
from ratings.events import NO_DETAILS, TIEBREAK_TO, Score, check_score, exact
from ratings.translation import gettext as _

MAX_LENGTH = 400
LONGEST_TIEBREAK_SET = 13
"""13–12. A higher score with a pair in brackets is a handball match and its half-time score."""

DNF = "DNF"
"""Stands for the score of a side that did not finish."""
NON_FINISHES = {"dnf", "dns", "dq", "dsq", "nr", "wd", "ret"}

FRACTIONS = {"½": ".5", "¼": ".25", "¾": ".75"}
FRACTION = re.compile(r"(?:(\d) ?)?([½¼¾])")
TYPED_HALF = re.compile(r"([+-]?)(?:(\d+) )?1[/⁄]2")
DECIMAL = r"[+-]?(?:\d+(?:[.,]\d+)?|\.\d+)"
TIME = r"-?(?:\d+:[0-5]\d|\d+):[0-5]\d(?:[.,]\d+)?"
GROUPED = re.compile(r"[+-]?[1-9]\d{0,2}(?P<mark>[., '’])\d{3}(?P<more>(?:(?P=mark)\d{3})*(?:(?!(?P=mark))[.,]\d+)?)")
DASHES = str.maketrans(dict.fromkeys("‐‑‒–—−", "-"))
DASH = r"\s*(?:[-:x/àa]|to|zu)\s*"
PAIR = re.compile(rf"(\d{{1,9}}){DASH}(\d{{1,9}})")
HALVES = r"(?:\d+ )?1[/⁄]2"
TOTALS = (
    re.compile(rf"({DECIMAL}){DASH}({DECIMAL})"),
    re.compile(rf"({HALVES}){DASH}({HALVES})"),
    re.compile(rf"(?=.*:\d\d[.,])({TIME}|{DECIMAL})\s*-\s*({TIME}|{DECIMAL})"),
    re.compile(rf"({TIME})\s*-\s*({TIME})"),
    re.compile(rf"({TIME}|{DECIMAL}) - ({TIME}|{DECIMAL})"),
)
SET = re.compile(rf"\[?{PAIR.pattern}\]?(?:\s*\(([\d\s,;:/-]+)\))?[\s,;/|]*")
EXTRA_TIME = re.compile(r"\(?(?<![^\W\d])(?:a\.?e\.?t|ET|OT|n\.?\s?V)\b\.?\)?", re.IGNORECASE)
PENALTIES = r"(?:(?:on )?p(?:ens?|enalties|so)?|i\.?\s?E|t\.?a\.?b)\.?"
SHOOT_OUT = re.compile(
    rf"(?P<before>.*?[\d).])[\s,(\[]+(?P<said>{PENALTIES})?[\s:]*(?P<a>\d\d?){DASH}(?P<b>\d\d?)\s*"
    rf"(?(said)|{PENALTIES})[)\]]?",
    re.IGNORECASE,
)


def parse_score(text: str, *, decimal_mark: str = "") -> Score:
    """One side's score. 1,250 could be either of two numbers, so it is refused unless `decimal_mark` settles it."""
    text = _normalised(text)
    if half := TYPED_HALF.fullmatch(text):
        text = f"{half[1]}{half[2] or 0}.5"
    if grouped := GROUPED.fullmatch(text):
        mark = grouped["mark"]
        if grouped["more"] or mark not in ".," or decimal_mark not in ("", mark):
            text = text.replace(mark, "")
        elif not decimal_mark and (mark == "," or text.endswith("000")):
            message = _("“%(text)s” could mean %(small)s or %(large)s. Write one of those.")
            small = exact(float(text.replace(",", ".")))
            raise Refused(message % {"text": text, "small": small, "large": text.replace(mark, "")})
    if not re.fullmatch(f"{DECIMAL}|{TIME}", text):
        raise Refused(_("“%(text)s” is not a score. Write a number such as 3 or 2.5.") % {"text": text})
    number = Decimal(0)
    for part in text.replace(",", ".").removeprefix("-").split(":"):
        number = number * 60 + Decimal(part)
    check_score(float(number))
    return exact(float(-number if text.startswith("-") else number))


def is_non_finish(text: str) -> bool:
    return text.replace(".", "").strip().lower() in NON_FINISHES


def parse_line(
    text: str,
    scoring: Scoring = ANY_SPORT,
    *,
    as_sets: bool = False,
    finished: bool = True,
    bare_shoot_out: bool = True,
) -> list[Scored]:
    """Both sides' scores. A half-time score in brackets is passed over.

    One pair is the match's score, unless it is read `as_sets` or is high enough to win a set in this sport. The 4-3 of
    `1-1 (4-3)` is taken for penalties if a `bare_shoot_out` is allowed.
    """
    text, extra_time = EXTRA_TIME.subn(" ", _normalised(text))
    text, penalties = " ".join(text.split()).rstrip(", "), None
    if shoot_out := SHOOT_OUT.fullmatch(text):
        text, penalties = shoot_out["before"], (int(shoot_out["a"]), int(shoot_out["b"]))
    sets, asides = _split_sets(text)
    if len(sets) > 1:
        scored = score_sets(sets, scoring, list(map(_tiebreak, sets, asides)), finished=finished)
    elif sets:
        (a, b), inside = sets[0], _pairs(asides[0])
        if _had_tiebreak(sets[0], asides[0]) or as_sets or (scoring.best_of and 0 < scoring.part_to <= max(a, b)):
            scored = score_sets(sets, scoring, [_tiebreak(sets[0], asides[0])], finished=finished)
        elif len(inside) > 1 and sets_won(inside, scoring) == (a, b) and sum(map(sum, inside)) > a + b:
            scored = score_sets(inside, scoring)
        else:
            scored = [(a, None), (b, None)]
            if bare_shoot_out and len(inside) == 1 and a == b < max(inside[0]) and len({*inside[0]}) == 2:
                penalties = penalties or inside[0]
    elif total := next(filter(None, (pattern.fullmatch(text) for pattern in TOTALS)), None):
        scored = [(parse_score(each), None) for each in total.groups()]
    else:
        raise Refused(_("This is not a score. Write it like 3-1, or 21-15, 19-21, 21-18 for sets."))
    if not (extra_time or penalties):
        return scored
    return [
        (score, tidy((details or NO_DETAILS)._replace(penalties=kicks, extra_time=bool(extra_time))))
        for (score, details), kicks in zip(scored, penalties or (None, None), strict=True)
    ]


def write_score(score: Score | None, scoring: Scoring = ANY_SPORT) -> str:
    """For people to read. `parse_score` reads it back."""
    if score is None:
        return ""
    if score < 0:
        return "−" + write_score(-score, scoring)
    if scoring.times:
        seconds, thousandths = divmod(round(score * 1000), 1000)
        minutes, seconds = divmod(seconds, 60)
        hours, minutes = divmod(minutes, 60)
        clock = f"{hours}:{minutes:02}:{seconds:02}" if hours else f"{minutes}:{seconds:02}" if minutes else seconds
        return f"{clock}.{thousandths:03}" if thousandths else str(clock)
    if scoring.sport == "chess" and score % 1 == 0.5:
        return f"{int(score) or ''}½"
    return str(exact(score))


def write_line(sides: Sequence[HasScore], scoring: Scoring = ANY_SPORT) -> str:
    """The whole score for people to read, in the order of the sides, or nothing if there is none."""
    return " ".join(filter(None, (write_sets(sides) or write_totals(sides, scoring), write_decider(sides))))


def write_totals(sides: Sequence[HasScore], scoring: Scoring = ANY_SPORT) -> str:
    if not (scores := [side.score for side in sides if side.score is not None]):
        return ""
    dash = ", " if len(sides) > 2 else " – " if scoring.times or any(score < 0 for score in scores) else "–"
    return dash.join(write_score(side.score, scoring) or DNF for side in sides)


def write_sets(sides: Sequence[HasScore], *, in_full: bool = False) -> str:
    """Unless written `in_full`, a tie-break leaves out its winner's points where they go without saying."""
    if len(sides) != 2 or sides[0].details is None:
        return ""
    written = []
    for (a, b), tiebreak in zip(sets_of(*sides), tiebreaks_of(*sides), strict=True):
        points = [each for each in tiebreak if each is not None]
        if points and a != b and not in_full and max(points) == max(TIEBREAK_TO, min(points) + 2):
            points = [min(points)]
        written.append(f"{a}–{b}({'–'.join(map(str, points))})" if points else f"{a}–{b}")
    return " ".join(written)


def write_decider(sides: Sequence[HasScore]) -> str:
    """How a level match was decided, if by extra time or penalties."""
    return _decider(sides, _("aet"), _("(%(score)s pens)")) if sides and sides[0].details else ""


def write_for_file(sides: Sequence[HasScore]) -> str:
    """Two sides' whole score as `parse_line` reads it back, or nothing if the two numbers say it all."""
    sets, decider = write_sets(sides, in_full=True), _decider(sides, "aet", "(%(score)s pens)")
    line = f"{sets or write_totals(sides)} {decider}" if sets or decider else ""
    return line.strip().replace("–", "-")


def _decider(sides: Sequence[HasScore], extra_time: str, penalties: str) -> str:
    details = [side.details for side in sides if side.details]
    words = [extra_time] if details and details[0].extra_time else []
    if len(details) == 2 and details[0].penalties is not None:
        words.append(penalties % {"score": f"{details[0].penalties}–{details[1].penalties}"})
    return " ".join(words)


def _normalised(text: str) -> str:
    if len(text) > MAX_LENGTH:
        raise Refused(_("A score can have at most %(limit)s characters.") % {"limit": MAX_LENGTH})
    # Before NFKC, which would turn 2½ into 21⁄2.
    text = FRACTION.sub(lambda found: (found[1] or "0") + FRACTIONS[found[2]], text)
    return unicodedata.normalize("NFKC", text).translate(DASHES).strip()


def _pairs(text: str) -> list[Pair]:
    return [(int(a), int(b)) for a, b in PAIR.findall(text)]


def _split_sets(text: str) -> tuple[list[Pair], list[str]]:
    """Each pair of whole numbers and what follows it in brackets, or nothing if the text holds anything else."""
    sets, asides, position = [], [], 0
    while position < len(text):
        found = SET.match(text, position)
        if not found or (found[0][-1].isdigit() and text[found.end() : found.end() + 1].isdigit()):
            return [], []
        sets.append((int(found[1]), int(found[2])))
        asides.append((found[3] or "").strip())
        position = found.end()
    is_two_halves = sets == [(1, 2), (1, 2)] and TOTALS[1].fullmatch(text)
    return ([], []) if is_two_halves else (sets, asides)


def _had_tiebreak(games: Pair, aside: str) -> bool:
    """Whether a lone pair with brackets is a set, as in 7-6(5), and not a match with its half-time score."""
    if abs(games[0] - games[1]) != 1 or max(games) > LONGEST_TIEBREAK_SET:
        return False
    pairs = _pairs(aside)
    return min(games) > 2 and (aside.isdecimal() or (len(pairs) == 1 and max(pairs[0]) >= max(TIEBREAK_TO, *games)))


def _tiebreak(games: Pair, aside: str) -> Tiebreak:
    """One number is the loser's points. Two may be written either way round."""
    a, b = games
    if aside.isdecimal():
        return (None, int(aside)) if a > b else (int(aside), None)
    pairs = _pairs(aside)
    if len(pairs) != 1:
        return None, None
    return pairs[0] if a == b else (max(pairs[0]), min(pairs[0])) if a > b else (min(pairs[0]), max(pairs[0]))
