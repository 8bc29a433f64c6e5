from collections import Counter
from collections.abc import Iterator, Sequence
from itertools import takewhile
from typing import NamedTuple

from league.tournaments.rules.tables.record import Record
from league.tournaments.rules.tables.tiebreaks import (
    LOTS,
    TIEBREAKS,
    Evidence,
    LeagueSettings,
    Split,
    Tie,
    break_ties,
    meetings_of,
    runs_by,
)
from league.tournaments.rules.tables.totals import Tally
from ratings.events import players_of


class Row(NamedTuple):
    entrant: int
    rank: int | None
    """Equal entrants share one. Those whose results were annulled come last, with none."""
    points: int
    tally: Tally
    byes: int
    """They earn points, but are not matches."""
    deducted: int
    withdrawn: bool
    split: Split | None = None
    """The last tie-break that set this entrant apart from others on the same points."""
    level: bool = False
    """Whether the rank is shared, so that only a drawing of lots could settle it."""


def build_tables(record: Record, settings: LeagueSettings) -> list[list[Row]]:
    """A table for each group, best first."""
    played = (entrant for result in record.results for entrant in players_of(result.sides))
    groups = record.groups or [list(dict.fromkeys([*played, *record.byes]))]
    annulled = record.annulled
    byes = Counter(entrant for entrant in record.byes if entrant not in annulled)
    tallies = dict.fromkeys(set().union(*groups), Tally()) | record.counted_totals().tallies(settings.draw_points)
    strength = {who: tally.earned + byes[who] * record.walkover.winner_points for who, tally in tallies.items()}
    deducted = Counter({who: amount for who, amount in record.deductions.items() if who not in annulled})
    points = {entrant: strength[entrant] - deducted[entrant] for entrant in strength}
    evidence = Evidence({}, tallies, strength, settings.draw_points, record.lots)
    tiebreaks = [*(TIEBREAKS[name] for name in settings.tiebreak_names), LOTS]

    # Matches are looked at only for those whom their totals leave level.
    by_totals = list(takewhile(lambda each: not each.needs_meetings, tiebreaks))
    levels = (runs_by([who for who in group if who not in annulled], points) for group in groups)
    ties = [break_ties(map(Tie, runs), by_totals, evidence) for runs in levels]
    if rest := tiebreaks[len(by_totals) :]:
        close = [tie.entrants for each in ties for tie in each if len(tie.entrants) > 1]
        results = record.counted_results(close, mutual=all(each.is_mutual for each in rest if each.needs_meetings))
        evidence = evidence._replace(meetings=meetings_of(set().union(*close), results))
        ties = [break_ties(each, rest, evidence) for each in ties]

    def row(who: int, rank: int | None = None, split: Split | None = None, level: bool = False) -> Row:
        return Row(
            who, rank, points[who], tallies[who], byes[who], deducted[who], who in record.withdrawals, split, level
        )

    def rows(group: Sequence[int], ties: Sequence[Tie]) -> Iterator[Row]:
        rank = 1
        for tied, split in ties:
            yield from (row(who, rank, split, len(tied) > 1) for who in tied)
            rank += len(tied)
        yield from (row(entrant) for entrant in group if entrant in annulled)

    return [list(rows(*each)) for each in zip(groups, ties, strict=True)]
