"""A league's settings, and the ways to order entrants who are level on points."""

from collections import defaultdict
from collections.abc import Callable, Collection, Iterable, Mapping, Sequence
from dataclasses import dataclass
from itertools import groupby
from typing import NamedTuple

from league.core.rules.kinds import KindSettings, ListSetting, split_list
from league.tournaments.rules.fixtures import FixtureFormat, fixture_formats, format_named
from league.tournaments.rules.tables.record import Record
from league.tournaments.rules.tables.totals import Result, Tally, Totals
from ratings.events import players_of
from ratings.settings import Setting, setting

Marks = dict[int, tuple[float, ...]]


class Meeting(NamedTuple):
    result: Result
    opponents: Sequence[int]
    at_home: bool
    verdict: float
    """`WIN`, `DRAW` or `LOSS`."""
    score_for: int | None
    score_against: int | None


def meetings_of(entrants: Collection[int], results: Iterable[Result]) -> defaultdict[int, list[Meeting]]:
    found = defaultdict(list)
    for result in results:
        for index, (players, *figures) in enumerate(result.by_side()):
            for entrant in players:
                if entrant in entrants:
                    opponents = players_of([*result.sides[:index], *result.sides[index + 1 :]])
                    found[entrant].append(Meeting._make((result, opponents, index == 0, *figures)))
    return found


def cross_table(record: Record, entrants: Collection[int]) -> dict[tuple[int, int], list[Meeting]]:
    """The cell for each row and column that have met. For a grid of home against away, keep those `at_home`."""
    cells: dict[tuple[int, int], list[Meeting]] = {}
    shown = set(entrants)
    for entrant, meetings in meetings_of(shown, record.counted_results([shown], mutual=True)).items():
        for meeting in meetings:
            for opponent in shown.intersection(meeting.opponents):
                cells.setdefault((entrant, opponent), []).append(meeting)
    return cells


class Evidence(NamedTuple):
    meetings: Mapping[int, Sequence[Meeting]]
    tallies: Mapping[int, Tally]
    strength: Mapping[int, int]
    """Points before deductions: an entrant's penalty is no reflection on their opponents."""
    draw_points: int
    lots: Sequence[Sequence[int]]


class Split(NamedTuple):
    """What separated an entrant from others on the same points, and the entrant's own figure."""

    by: str
    """A name in `TIEBREAKS`, except that `head_to_head` says which part of it: `head_to_head_points`,
    `head_to_head_difference` or `head_to_head_scored`. Or `lots`, whose value is how many were drawn below."""
    value: float


class Tiebreak(NamedTuple):
    measures: tuple[str, ...]
    mark: Callable[[Sequence[int], Evidence], Marks]
    """Each tied entrant's figure for each measure. Higher is better."""
    needs_meetings: bool = False
    is_mutual: bool = False
    """It looks only at the tied entrants' own matches, and so is applied again to any who remain level."""


class Tie(NamedTuple):
    entrants: Sequence[int]
    split: Split | None = None


def _by_figure(name: str, figure: Callable[[int, Evidence], float], *, needs_meetings: bool = False) -> Tiebreak:
    return Tiebreak((name,), lambda tied, evidence: {who: (figure(who, evidence),) for who in tied}, needs_meetings)


def _opposition(meeting: Meeting, evidence: Evidence) -> int:
    return sum(evidence.strength[opponent] for opponent in meeting.opponents)


def _buchholz(entrant: int, evidence: Evidence) -> float:
    return sum(_opposition(meeting, evidence) for meeting in evidence.meetings[entrant])


def _sonneborn_berger(entrant: int, evidence: Evidence) -> float:
    return sum(meeting.verdict * _opposition(meeting, evidence) for meeting in evidence.meetings[entrant])


def _head_to_head(tied: Sequence[int], evidence: Evidence) -> Marks:
    rivals = set(tied)
    marks: Marks = {}
    for entrant in tied:
        own = (
            meeting.result.among(lambda side: not rivals.isdisjoint(side.players))
            for meeting in evidence.meetings[entrant]
            if not rivals.isdisjoint(meeting.opponents)
        )
        tally = Totals().add(filter(None, own)).tallies(evidence.draw_points)[entrant]
        marks[entrant] = tally.earned, tally.score_difference, tally.score_for
    return marks


def _lots(tied: Sequence[int], evidence: Evidence) -> Marks:
    for drawing in reversed(evidence.lots):
        if set(tied) <= set(drawing):
            return {entrant: (len(drawing) - 1 - drawing.index(entrant),) for entrant in tied}
    return dict.fromkeys(tied, (0,))


TIEBREAKS = {
    "score_difference": _by_figure("score_difference", lambda who, evidence: evidence.tallies[who].score_difference),
    "score_for": _by_figure("score_for", lambda who, evidence: evidence.tallies[who].score_for),
    "head_to_head": Tiebreak(
        ("head_to_head_points", "head_to_head_difference", "head_to_head_scored"),
        _head_to_head,
        needs_meetings=True,
        is_mutual=True,
    ),
    "wins": _by_figure("wins", lambda who, evidence: evidence.tallies[who].won),
    "buchholz": _by_figure("buchholz", _buchholz, needs_meetings=True),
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
        parts = [smaller for part in parts for smaller in _divide(part, measure, figures)]
    return parts


def _divide(tie: Tie, measure: str, figures: Mapping[int, float]) -> list[Tie]:
    runs = runs_by(tie.entrants, figures)
    return [Tie(run, Split(measure, figures[run[0]])) for run in runs] if len(runs) > 1 else [tie]


def runs_by(entrants: Sequence[int], figures: Mapping[int, float]) -> list[list[int]]:
    """Those with the same figure, highest first and otherwise in the order given."""
    ordered = sorted(entrants, key=figures.__getitem__, reverse=True)
    return [list(run) for _figure, run in groupby(ordered, figures.__getitem__)]


@dataclass(frozen=True)
class LeagueSettings(KindSettings):
    name = "championship"

    fixtures: str = "free_play"
    draw_points: int = setting(1, 0, 1000)
    tiebreaks: str = "score_difference,score_for,head_to_head"
    legs: int = setting(1, 1, 4)
    groups: int = setting(1, 1, 128)
    swiss_rounds: int = setting(0, 0, 100)
    """0 plays enough rounds to leave at most one entrant who has won them all."""
    max_matches: int = setting(0, 0, 100_000)
    """For this and the other caps, 0 is no limit."""
    max_with_partner: int = setting(0, 0, 100_000)
    max_against_opponent: int = setting(0, 0, 100_000)
    promoted: int = setting(0, 0, 1024)
    """From each group. Ask the format, which may send up fewer from some."""
    play_off_places: int = setting(0, 0, 1024)
    """In all. 0 leaves it until the play-offs are held."""

    @classmethod
    def settings(cls) -> dict[str, Setting]:
        item = Setting("Each of tiebreaks", str, None, choices=tuple(TIEBREAKS))
        return super().settings() | {
            "fixtures": Setting("fixtures", str, cls.fixtures, choices=tuple(fixture_formats())),
            "tiebreaks": ListSetting("tiebreaks", str, cls.tiebreaks, item=item),
        }

    @classmethod
    def only_when(cls) -> dict[str, tuple[str, ...]]:
        conditions: dict[str, tuple[str, ...]] = {}
        for each in fixture_formats().values():
            conditions |= {name: (*conditions.get(name, ["fixtures"]), each.name) for name in each.own_settings}
        return conditions

    @property
    def format(self) -> FixtureFormat:
        return format_named(self.fixtures)(self)

    @property
    def needs_a_draw(self) -> bool:
        return self.format.has_draw

    @property
    def tiebreak_names(self) -> list[str]:
        return split_list(self.tiebreaks)
