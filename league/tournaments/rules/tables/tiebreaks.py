"""The ways to order entrants who are level on points."""

from collections import defaultdict
from collections.abc import Callable, Collection, Iterable, Mapping, Sequence
from dataclasses import replace
from itertools import combinations, groupby
from math import inf
from typing import NamedTuple

from league.tournaments.rules.tables.points import Points, Result
from league.tournaments.rules.tables.record import Record
from league.tournaments.rules.tables.totals import Tally, Totals, quotient
from ratings.events import Score, exact, players_of

Marks = dict[int, tuple[float, ...]]
OF_SCORES = {
    "score_difference", "score_for", "score_ratio",
    "head_to_head_difference", "head_to_head_scored", "head_to_head_score_ratio",
}  # fmt: skip
"""The measures in which less is better if the lowest score wins."""


class Meeting(NamedTuple):
    result: Result
    opponents: Sequence[int]
    at_home: bool
    verdict: float
    """`WIN`, `DRAW` or `LOSS`."""
    score_for: Score | None
    score_against: Score | None


def meetings_of(entrants: Collection[int], results: Iterable[Result]) -> defaultdict[int, list[Meeting]]:
    found = defaultdict(list)
    for result in results:
        for index, (side, *figures) in enumerate(result.by_side()):
            for entrant in side.players:
                if entrant in entrants:
                    opponents = players_of([*result.sides[:index], *result.sides[index + 1 :]])
                    found[entrant].append(Meeting._make((result, opponents, index == 0, *figures)))
    return found


def cross_table(record: Record, entrants: Collection[int]) -> dict[tuple[int, int], list[Meeting]]:
    """The cell for each row and column that have met. For a grid of home against away, keep those `at_home`."""
    cells: dict[tuple[int, int], list[Meeting]] = {}
    shown = set(entrants)
    # A race is shown as each entrant's result against each other one.
    duels = (
        result._replace(sides=pair)
        for result in record.counted_results([shown], mutual=True)
        for pair in combinations(result.sides, 2)
    )
    for entrant, meetings in meetings_of(shown, duels).items():
        for meeting in meetings:
            for opponent in shown.intersection(meeting.opponents):
                cells.setdefault((entrant, opponent), []).append(meeting)
    return cells


class Evidence(NamedTuple):
    meetings: Mapping[int, Sequence[Meeting]]
    tallies: Mapping[int, Tally]
    strength: Mapping[int, Score]
    """Points before deductions: an entrant's penalty is no reflection on their opponents."""
    byes: Mapping[int, int]
    """Rounds without an opponent, including those that were missed."""
    points: Points
    lots: Sequence[Sequence[int]]


class Split(NamedTuple):
    """What separated an entrant from others on the same points, and the entrant's own figure."""

    by: str
    """A name in `TIEBREAKS`, except that a head to head gives which of its `measures`. Or `lots`, whose value is how
    many were drawn below."""
    value: float


class Tiebreak(NamedTuple):
    measures: tuple[str, ...]
    mark: Callable[[Sequence[int], Evidence], Marks]
    """Each tied entrant's figure for each measure. Higher is better, but see `OF_SCORES`."""
    needs_meetings: bool = False
    is_mutual: bool = False
    """It looks only at the tied entrants' own matches, and so is applied again to any who remain level."""


class Tie(NamedTuple):
    entrants: Sequence[int]
    split: Split | None = None


def _by_figure(name: str, figure: Callable[[int, Evidence], float], *, needs_meetings: bool = False) -> Tiebreak:
    return Tiebreak((name,), lambda tied, evidence: {who: (figure(who, evidence),) for who in tied}, needs_meetings)


def _by_tally(name: str, figure: Callable[[Tally], float]) -> Tiebreak:
    return _by_figure(name, lambda who, evidence: figure(evidence.tallies[who]))


def _opposition(meeting: Meeting, evidence: Evidence) -> Score:
    return sum(evidence.strength[opponent] for opponent in meeting.opponents)


def _buchholz(entrant: int, evidence: Evidence) -> float:
    return exact(sum(_opposition(meeting, evidence) for meeting in evidence.meetings[entrant]))


def _buchholz_cut1(entrant: int, evidence: Evidence) -> float:
    """A bye adds nothing to Buchholz, so it is the round that is left out."""
    rounds = [_opposition(meeting, evidence) for meeting in evidence.meetings[entrant]]
    return exact(sum(rounds if evidence.byes[entrant] else sorted(rounds)[1:]))


def _ratio(won: Score, lost: Score) -> float:
    """Whoever has lost none is ahead of everyone who has."""
    return quotient(won, lost) if lost > 0 else inf if won > lost else 0


def _sonneborn_berger(entrant: int, evidence: Evidence) -> float:
    return exact(sum(meeting.verdict * _opposition(meeting, evidence) for meeting in evidence.meetings[entrant]))


def _among(tied: Sequence[int], evidence: Evidence) -> Mapping[int, Tally]:
    rivals = set(tied)
    # A result comes up once for each rival in it, and a forfeit that follows from a withdrawal has no id.
    results = {id(meeting.result): meeting.result for entrant in tied for meeting in evidence.meetings[entrant]}
    mutual = (each.among(lambda side: not rivals.isdisjoint(side.players)) for each in results.values())
    return Totals(replace(evidence.points, best_results=0)).add(filter(None, mutual)).tallies()


def _head_to_head(tied: Sequence[int], evidence: Evidence) -> Marks:
    tallies = _among(tied, evidence)
    return {who: (tallies[who].earned, tallies[who].score_difference, tallies[who].score_for) for who in tied}


def _head_to_head_ratios(tied: Sequence[int], evidence: Evidence) -> Marks:
    """Only the first measure that separates anyone is used. The rest begin again, without that entrant's matches."""
    tallies = _among(tied, evidence)
    marks = {
        who: (its.earned, _ratio(its.score_for, its.score_against), _ratio(its.games_for, its.games_against))
        for who, its in ((who, tallies[who]) for who in tied)
    }
    used = next((count for count in (1, 2) if len({mark[:count] for mark in marks.values()}) > 1), 3)
    return {who: (*mark[:used], 0, 0) for who, mark in marks.items()}


def _lots(tied: Sequence[int], evidence: Evidence) -> Marks:
    for drawing in reversed(evidence.lots):
        if set(tied) <= set(drawing):
            return {entrant: (len(drawing) - 1 - drawing.index(entrant),) for entrant in tied}
    return dict.fromkeys(tied, (0,))


TIEBREAKS = {
    "score_difference": _by_tally("score_difference", lambda tally: tally.score_difference),
    "score_for": _by_tally("score_for", lambda tally: tally.score_for),
    "score_ratio": _by_tally("score_ratio", lambda tally: _ratio(tally.score_for, tally.score_against)),
    "game_difference": _by_tally("game_difference", lambda tally: tally.game_difference),
    "game_ratio": _by_tally("game_ratio", lambda tally: _ratio(tally.games_for, tally.games_against)),
    "head_to_head": Tiebreak(
        ("head_to_head_points", "head_to_head_difference", "head_to_head_scored"),
        _head_to_head,
        needs_meetings=True,
        is_mutual=True,
    ),
    "head_to_head_ratios": Tiebreak(
        ("head_to_head_points", "head_to_head_score_ratio", "head_to_head_game_ratio"),
        _head_to_head_ratios,
        needs_meetings=True,
        is_mutual=True,
    ),
    "wins": _by_tally("wins", lambda tally: tally.won),
    "buchholz": _by_figure("buchholz", _buchholz, needs_meetings=True),
    "buchholz_cut1": _by_figure("buchholz_cut1", _buchholz_cut1, needs_meetings=True),
    "sonneborn_berger": _by_figure("sonneborn_berger", _sonneborn_berger, needs_meetings=True),
}
LOTS = Tiebreak(("lots",), _lots)


def break_ties(ties: Iterable[Tie], tiebreaks: Sequence[Tiebreak], evidence: Evidence) -> list[Tie]:
    """Best first, in runs that nothing separates. Each run carries the last thing that set it apart."""
    pending, broken = [(tie, 0) for tie in ties][::-1], []
    while pending:
        tie, step = pending.pop()
        if len(tie.entrants) == 1 or step == len(tiebreaks):
            broken.append(tie)
            continue
        parts = _apply(tiebreaks[step], tie, evidence)
        again = tiebreaks[step].is_mutual and len(parts) > 1
        pending += [(part, step if again else step + 1) for part in reversed(parts)]
    return broken


def _apply(tiebreak: Tiebreak, tie: Tie, evidence: Evidence) -> list[Tie]:
    marks = tiebreak.mark(tie.entrants, evidence)
    parts = [tie]
    for index, measure in enumerate(tiebreak.measures):
        figures = {entrant: mark[index] for entrant, mark in marks.items()}
        step = -1 if evidence.points.scoring.lowest_wins and measure in OF_SCORES else 1
        parts = [smaller for part in parts for smaller in _divide(part, measure, figures)[::step]]
    return parts


def _divide(tie: Tie, measure: str, figures: Mapping[int, float]) -> list[Tie]:
    runs = runs_by(tie.entrants, figures)
    return [Tie(run, Split(measure, figures[run[0]])) for run in runs] if len(runs) > 1 else [tie]


def runs_by(entrants: Sequence[int], figures: Mapping[int, float]) -> list[list[int]]:
    """Those with the same figure, highest first and otherwise in the order given."""
    ordered = sorted(entrants, key=figures.__getitem__, reverse=True)
    return [list(run) for _figure, run in groupby(ordered, figures.__getitem__)]
