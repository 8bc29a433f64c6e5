from collections import Counter
from collections.abc import Iterator, Sequence
from typing import NamedTuple

from league.rules.tables.meetings import Tally, meetings_by_entrant
from league.rules.tables.record import Record
from league.rules.tables.settings import ChampionshipSettings
from league.rules.tables.tiebreaks import LOTS, TIEBREAKS, Evidence, Split, break_tie, runs_by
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


def build_tables(record: Record, settings: ChampionshipSettings) -> list[list[Row]]:
    """A table for each group, best first."""
    played = (entrant for result in record.results for entrant in players_of(result.sides))
    groups = record.groups or [list(dict.fromkeys([*played, *record.byes]))]
    meetings = meetings_by_entrant(record.counted_results())
    annulled = record.annulled
    byes = Counter(entrant for entrant in record.byes if entrant not in annulled)
    tallies = {entrant: Tally.of(meetings[entrant], settings.draw_points) for entrant in set(meetings).union(*groups)}
    strength = {who: tally.earned + byes[who] * record.walkover.winner_points for who, tally in tallies.items()}
    deducted = Counter({who: amount for who, amount in record.deductions.items() if who not in annulled})
    points = {entrant: strength[entrant] - deducted[entrant] for entrant in strength}
    evidence = Evidence(meetings, tallies, strength, settings.draw_points, record.lots)
    tiebreaks = [*(TIEBREAKS[name] for name in settings.tiebreak_names), LOTS]

    def unranked(who: int) -> Row:
        return Row(who, None, points[who], tallies[who], byes[who], deducted[who], who in record.withdrawals)

    def rows(group: Sequence[int]) -> Iterator[Row]:
        rank = 1
        for level in runs_by([entrant for entrant in group if entrant not in annulled], points):
            for tied, split in break_tie(level, tiebreaks, evidence):
                yield from (unranked(who)._replace(rank=rank, split=split, level=len(tied) > 1) for who in tied)
                rank += len(tied)
        yield from (unranked(entrant) for entrant in group if entrant in annulled)

    return [list(rows(group)) for group in groups]
