from collections import Counter
from collections.abc import Iterator, Sequence
from itertools import takewhile
from typing import NamedTuple

from league.tournaments.rules.tables.record import Record
from league.tournaments.rules.tables.settings import LeagueSettings
from league.tournaments.rules.tables.tiebreaks import (
    LOTS,
    TIEBREAKS,
    Evidence,
    Split,
    Tie,
    break_ties,
    meetings_of,
    runs_by,
)
from league.tournaments.rules.tables.totals import Tally, quotient
from ratings.events import DRAW, WIN, Score, exact, players_of


class Row(NamedTuple):
    entrant: int
    rank: int | None
    """Equal entrants share one. Those with too few matches have none, nor have the annulled, who come last."""
    points: Score
    tally: Tally
    byes: int
    """They earn points, but are not matches."""
    deducted: int
    withdrawn: bool
    split: Split | None = None
    """The last tie-break that set this entrant apart from others on the same points."""
    level: bool = False
    """Whether the rank is shared, so that only a drawing of lots could settle it."""
    per_match: float | None = None
    """The points for each match that counts, if the table is ranked by that."""
    matches_short: int = 0
    """How many more they must play to have a rank."""
    lowest_wins: bool = False
    awarded: Score = 0
    """The points that they were given for rounds that they missed."""

    @property
    def score_marks(self) -> tuple[Score, Score]:
        """The score difference and the total scored, as figures in which higher is better."""
        sign = -1 if self.lowest_wins else 1
        return sign * self.tally.score_difference, sign * self.tally.score_for


def build_tables(record: Record, settings: LeagueSettings) -> list[list[Row]]:
    """A table for each group, best first."""
    played = (entrant for result in record.results for entrant in players_of(result.sides))
    groups = record.groups or [list(dict.fromkeys([*played, *record.byes]))]
    annulled = record.annulled
    byes = Counter(entrant for entrant in record.byes if entrant not in annulled)
    rules = settings.points(record.scoring)
    tallies = dict.fromkeys(set().union(*groups), Tally()) | record.counted_totals(rules).tallies()
    bye = rules.for_a_win(record.walkover) if isinstance(settings.bye_points, str) else settings.bye_points
    strength = {who: tally.earned for who, tally in tallies.items()}
    strength |= {who: exact(strength[who] + count * bye) for who, count in byes.items() if who in strength}
    awarded: dict[int, Score] = {}
    missed = [(who, verdict) for who, verdict in record.missed if who in strength and who not in annulled]
    for who, verdict in missed:
        gift = {WIN: rules.for_a_win(record.walkover), DRAW: settings.draw_points}.get(verdict, 0)
        awarded[who], strength[who] = exact(awarded.get(who, 0) + gift), exact(strength[who] + gift)
    paid = byes + Counter(who for who, verdict in missed if verdict)
    deducted = Counter({who: amount for who, amount in record.deductions.items() if who not in annulled})
    points = strength | {who: exact(strength[who] - amount) for who, amount in deducted.items() if who in strength}
    evidence = Evidence({}, tallies, strength, byes + Counter(who for who, _verdict in missed), rules, record.lots)
    tiebreaks = [*(TIEBREAKS[name] for name in settings.tiebreak_names), LOTS]

    per_match: dict[int, float] = {}
    short: dict[int, int] = {}
    needed = settings.matches_for_a_rank(max((tally.played for tally in tallies.values()), default=0))
    for who, tally in tallies.items() if settings.ranks_per_match else ():
        counted = min(tally.played, settings.best_results or tally.played) + paid[who]
        per_match[who] = quotient(points[who], counted) if counted else 0
        if (lacking := needed - tally.played - byes[who]) > 0 and who not in annulled:
            short[who] = lacking

    # Matches are looked at only for those whom their totals leave level.
    by_totals = list(takewhile(lambda each: not each.needs_meetings, tiebreaks))
    unranked = annulled | short.keys()
    levels = (runs_by([who for who in group if who not in unranked], per_match or points) for group in groups)
    ties = [break_ties(map(Tie, runs), by_totals, evidence) for runs in levels]
    if rest := tiebreaks[len(by_totals) :]:
        close = [tie.entrants for each in ties for tie in each if len(tie.entrants) > 1]
        results = record.counted_results(close, mutual=all(each.is_mutual for each in rest if each.needs_meetings))
        evidence = evidence._replace(meetings=meetings_of(set().union(*close), results))
        ties = [break_ties(each, rest, evidence) for each in ties]

    def row(who: int, rank: int | None = None, split: Split | None = None, level: bool = False) -> Row:
        facts = points[who], tallies[who], byes[who], deducted[who], who in record.withdrawals
        rest = per_match.get(who), short.get(who, 0), record.scoring.lowest_wins, awarded.get(who, 0)
        return Row(who, rank, *facts, split, level, *rest)

    def rows(group: Sequence[int], ties: Sequence[Tie]) -> Iterator[Row]:
        rank = 1
        for tied, split in ties:
            yield from (row(who, rank, split, len(tied) > 1) for who in tied)
            rank += len(tied)
        waiting = [who for who in group if who in short]
        yield from map(row, sorted(waiting, key=per_match.__getitem__, reverse=True))
        yield from (row(entrant) for entrant in group if entrant in annulled)

    return [list(rows(*each)) for each in zip(groups, ties, strict=True)]
