"""A league's tables, worked out from its facts. An entrant is an id.

    settings = LeagueSettings.configure({"tiebreaks": "head_to_head,score_difference"})
    record = Record(results=[Result(match.id, match.sides, rules.outcome(match.outcome_id)), ...])
    [table] = build_tables(record, settings)   # a list of `Row` for each group, best first
    cross_table(record, field)[ada, bob]       # their `Meeting`s, as Ada saw them
    Caps(settings, names).add(sides)           # before accepting a match in free play

`Record` lists everything else that can bear on a table: groups, byes, deductions, withdrawals and lots. None of them
needs a match to be written or voided, so taking one back is a matter of leaving it out.
"""

from league.tournaments.rules.tables.caps import Caps
from league.tournaments.rules.tables.points import Points, Result
from league.tournaments.rules.tables.record import Record, Withdrawal
from league.tournaments.rules.tables.settings import LeagueSettings, points_of
from league.tournaments.rules.tables.table import Row, build_tables
from league.tournaments.rules.tables.tiebreaks import TIEBREAKS, Meeting, Split, cross_table
from league.tournaments.rules.tables.totals import Tally, Totals

__all__ = [
    "TIEBREAKS",
    "Caps",
    "LeagueSettings",
    "Meeting",
    "Points",
    "Record",
    "Result",
    "Row",
    "Split",
    "Tally",
    "Totals",
    "Withdrawal",
    "build_tables",
    "cross_table",
    "points_of",
]
