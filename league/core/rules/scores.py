"""What scores mean in a sport: who won, which are impossible, and which are only unusual.

`league.core.rules.notation` reads and writes them.
"""

from collections.abc import Mapping, Sequence
from math import inf
from typing import Any, Protocol

from league.core.rules.sports import Scoring
from ratings.errors import Refused
from ratings.events import (
    MATCH_TIEBREAK_TO,
    NO_DETAILS,
    Details,
    Score,
    Side,
    exact,
    games_won,
    is_decider,
    places_from_scores,
)
from ratings.translation import gettext as _
from ratings.translation import grouped

ANY_SPORT = Scoring()
MAX_SETS = 35
MAX_POINTS = 9999
"""In one set, tie-break or shoot-out."""

Pair = tuple[int, int]
Tiebreak = tuple[int | None, int | None]
Scored = tuple[Score, Details | None]


class HasScore(Protocol):
    """A `Side`, or a side as a page lists it."""

    @property
    def score(self) -> Score | None: ...

    @property
    def details(self) -> Details | None: ...


def tidy(details: Details | None) -> Details | None:
    """The one way to store these details, so that equal results compare equal."""
    if details is None:
        return None
    tiebreaks = list(details.tiebreaks)
    while tiebreaks and tiebreaks[-1] is None:
        tiebreaks.pop()
    details = details._replace(sets=tuple(details.sets), tiebreaks=tuple(tiebreaks))
    return None if details == NO_DETAILS else details


def tidy_side(side: Side) -> Side:
    score = exact(side.score) if side.score is not None and side.score % 1 == 0 else side.score
    return Side(tuple(side.players), side.place, score, tidy(side.details))


def side_details(side: HasScore) -> dict[str, Any]:
    """The side's sets, tie-breaks and penalties by name, as far as it has any."""
    if side.details is None:
        return {}
    sets, tiebreaks, penalties, *_shared = side.details
    padded = [*tiebreaks, *[None] * (len(sets) - len(tiebreaks))]
    known = {"sets": list(sets) or None, "tiebreaks": padded if tiebreaks else None, "penalties": penalties}
    return {name: value for name, value in known.items() if value is not None}


def match_details(sides: Sequence[HasScore]) -> dict[str, bool]:
    """Whichever of the details that all sides share are true."""
    details = sides[0].details
    return {name: True for name in ("extra_time", "neutral") if getattr(details, name)} if details else {}


def side_as_facts(side: Side) -> dict[str, Any]:
    """As the change log keeps it."""
    details = side_details(side) | match_details([side])
    return {"players": side.players, "place": side.place, "score": side.score, **details}


def side_from_facts(facts: Mapping[str, Any]) -> Side:
    details = Details(**{name: facts[name] for name in Details._fields if name in facts})
    return Side(facts["players"], facts["place"], facts["score"], tidy(details))


def has_scores(sides: Sequence[HasScore]) -> bool:
    """If it has, any side without one did not finish."""
    return any(side.score is not None for side in sides)


def sets_of(side: HasScore, other: HasScore) -> list[Pair]:
    if side.details is None or other.details is None:
        return []
    return list(zip(side.details.sets, other.details.sets, strict=False))


def tiebreaks_of(side: HasScore, other: HasScore) -> list[Tiebreak]:
    """One for each set."""
    count = len(sets_of(side, other))
    own, others = ((*(each.details or NO_DETAILS).tiebreaks, *[None] * count)[:count] for each in (side, other))
    return list(zip(own, others, strict=True))


def sets_won(sets: Sequence[Pair], scoring: Scoring, *, finished: bool = True) -> Pair:
    """If the match was not `finished`, the set in which it stopped counts for nobody."""
    if sets and not finished and not _is_over(sets, scoring):
        sets = sets[:-1]
    return sum(a > b for a, b in sets), sum(b > a for a, b in sets)


def score_sets(
    sets: Sequence[Pair], scoring: Scoring, tiebreaks: Sequence[Tiebreak] = (), *, finished: bool = True
) -> list[Scored]:
    """Each side's score and details, from the sets alone."""
    return [
        (won, tidy(Details(tuple(each[index] for each in sets), tuple(each[index] for each in tiebreaks))))
        for index, won in enumerate(sets_won(sets, scoring, finished=finished))
    ]


def places_of(scored: Sequence[tuple[Score | None, Details | None]], scoring: Scoring) -> list[int]:
    """Sides without a score did not finish, and share the last place."""
    sign = -1 if scoring.lowest_wins else 1
    places = places_from_scores([-inf if score is None else sign * score for score, _details in scored])
    if places == [1, 1]:
        return places_from_scores([(details and details.penalties) or 0 for _score, details in scored])
    return places


def games(side: HasScore, other: HasScore, scoring: Scoring) -> Pair:
    """The games that `side` won and lost. A match tie-break counts as one game."""
    return games_won(sets_of(side, other), scoring.match_tiebreak)


def is_close(sides: Sequence[HasScore], scoring: Scoring) -> bool:
    """Whether the match went to the deciding set, to extra time or to penalties."""
    if len(sides) != 2:
        return False
    a, b = sides
    details = a.details or NO_DETAILS
    if details.extra_time or details.penalties is not None:
        return True
    if a.score is None or b.score is None or not (scoring.part or details.sets):
        return False
    return abs(a.score - b.score) == 1 and min(a.score, b.score) >= 1


def part_name(number: int, scoring: Scoring) -> str:
    names = {"game": _("Game %(number)s"), "leg": _("Leg %(number)s"), "frame": _("Frame %(number)s")}
    return names.get(scoring.part, _("Set %(number)s")) % {"number": number}


def check_scores(sides: Sequence[Side], scoring: Scoring, *, finished: bool = True) -> None:
    """Refuse a score that cannot have happened. A retirement or a walkover is not `finished`."""
    if not scoring.negative_scores and any(side.score and side.score < 0 for side in sides):
        raise Refused(_("A score cannot be negative here. To allow that, turn on negative_scores."))
    if not any(side.details for side in sides):
        return
    details = [side.details or NO_DETAILS for side in sides]
    if len({(each.extra_time, each.neutral) for each in details}) > 1:
        raise Refused(_("Extra time and neutral ground apply to every side, or to none."))
    points = [
        number for each in details for number in (*each.sets, *each.tiebreaks, each.penalties) if number is not None
    ]
    if not points:
        return
    if len(sides) != 2:
        raise Refused(_("Only a match between two sides can have sets or penalties."))
    if not all(isinstance(number, int) and 0 <= number <= MAX_POINTS for number in points):
        message = _("The score in a set, tie-break or shoot-out must be a whole number from 0 to %(limit)s.")
        raise Refused(message % {"limit": grouped(MAX_POINTS)})
    if any(each.sets or each.tiebreaks for each in details):
        _check_sets(sides[0], sides[1], scoring, finished)
        _check_tiebreaks(sides[0], sides[1])
    if any(each.penalties is not None for each in details):
        _check_penalties(sides[0], sides[1])


def unusual(sides: Sequence[HasScore], scoring: Scoring) -> str:
    """What a form asks once about a finished match's score, or nothing if it is an ordinary one."""
    if scoring.total and (played := sum(side.score or 0 for side in sides)) not in (0, scoring.total):
        message = _("That makes %(played)g points, and a match has %(total)s. Is it right?")
        return message % {"played": played, "total": scoring.total}
    if len(sides) != 2 or not scoring.part_to:
        return ""
    sets = sets_of(sides[0], sides[1])
    for count, (a, b) in enumerate(sets, 1):
        if not _is_usual(sets[:count], scoring):
            message = _("%(score)s is an unusual score: it usually takes %(target)s to win. Is it right?")
            if max(a, b) >= _target(count, scoring):
                message = _("%(score)s is an unusual score in this sport. Is it right?")
            return message % {"score": f"{a}–{b}", "target": _target(count, scoring)}
    a_won, b_won = (side.score or 0 for side in sides)
    if scoring.best_of and max(a_won, b_won) > scoring.best_of // 2 + 1:
        message = _("%(score)s is an unusual score: a match is usually the best of %(count)s. Is it right?")
        return message % {"score": f"{a_won}–{b_won}", "count": scoring.best_of}
    return ""


def _check_sets(a: Side, b: Side, scoring: Scoring, finished: bool) -> None:
    if scoring.lowest_wins:
        raise Refused(_("A match cannot have sets where the lowest score wins."))
    if len((a.details or NO_DETAILS).sets) != len((b.details or NO_DETAILS).sets):
        raise Refused(_("Give both sides a score in every set."))
    sets = sets_of(a, b)
    if len(sets) > MAX_SETS:
        raise Refused(_("A match can have at most %(limit)s sets.") % {"limit": MAX_SETS})
    won = sets_won(sets, scoring)
    if sets and (a.score, b.score) not in (won, won if finished else sets_won(sets[:-1], scoring)):
        message = _("The score must be the number of sets won, which is %(score)s.")
        raise Refused(message % {"score": "–".join(map(str, sets_won(sets, scoring, finished=finished)))})
    if not (sets and scoring.best_of):
        return
    for number, (own, other) in enumerate(sets if finished else sets[:-1], 1):
        if own == other and not scoring.draws:
            message = _("%(part)s has no winner at %(score)s. If the match stopped early, choose its outcome.")
            raise Refused(message % {"part": part_name(number, scoring), "score": f"{own}–{other}"})
    # However many sets it took to win, the winner took the last one.
    if finished and won[0] != won[1] and max(sets_won(sets[:-1], scoring)) == max(won):
        over = next(count for count in range(len(sets)) if max(sets_won(sets[:count], scoring)) == max(won))
        raise Refused(_("%(part)s was played after the match was won.") % {"part": part_name(over + 1, scoring)})


def _check_tiebreaks(a: Side, b: Side) -> None:
    sets = sets_of(a, b)
    if any(side.details and len(side.details.tiebreaks) > len(sets) for side in (a, b)):
        raise Refused(_("There are more tie-breaks than sets."))
    for number, ((own, other), (won, lost)) in enumerate(zip(sets, tiebreaks_of(a, b), strict=True), 1):
        if own == other:
            continue
        if own < other:
            won, lost = lost, won
        if won is not None and (lost is None or won <= lost):
            message = _("The tie-break in set %(number)s needs the loser's points, and they must be the fewer.")
            raise Refused(message % {"number": number})


def _check_penalties(a: Side, b: Side) -> None:
    own, other = ((side.details or NO_DETAILS).penalties for side in (a, b))
    if own is None or other is None:
        raise Refused(_("Give both sides' penalties."))
    if a.score is None or a.score != b.score:
        raise Refused(_("Penalties can only decide a match whose score is level."))
    if own == other:
        raise Refused(_("A penalty shoot-out cannot end level."))
    if a.place == b.place or (own > other) != (a.place < b.place):
        raise Refused(_("The side that scored more penalties must be the winner."))


def _target(number: int, scoring: Scoring) -> int:
    return (number == scoring.best_of and scoring.decider_to) or scoring.part_to


def _is_over(sets: Sequence[Pair], scoring: Scoring) -> bool:
    """Whether the last of these sets was played out. Without a rule for that, it was if it is as long as another."""
    if scoring.part_to:
        return _is_usual(sets, scoring)
    high, low = max(sets[-1]), min(sets[-1])
    return high - low > 1 and any(high >= max(each) for each in sets[:-1])


def _is_usual(sets: Sequence[Pair], scoring: Scoring) -> bool:
    """Whether the last of these sets ended as the sport's rules say."""
    high, low = max(sets[-1]), min(sets[-1])
    endings = [(_target(len(sets), scoring), scoring.part_cap)]
    if is_decider(sets):
        endings += [(scoring.decider_to, scoring.part_cap)] if scoring.decider_to else []
        endings += [(MATCH_TIEBREAK_TO, 0), (1, 1)] if scoring.match_tiebreak else []
    for target, cap in endings:
        enough = max(target, low + scoring.win_by)
        if low < high == min(enough, cap or enough):
            return True
    return False
