"""A championship's tables, worked out afresh from its facts. An entrant is an id.

    settings = ChampionshipSettings.configure({"tiebreaks": "head_to_head,score_difference"})
    record = Record(results=[Result(match.id, match.sides, rules.outcome(match.outcome_id)), ...])
    [table] = build_tables(record, settings)   # a list of `Row` for each group, best first
    cross_table(record)[ada, bob]              # their `Meeting`s, as Ada saw them
    Caps(settings, names).add(sides)           # before accepting a match in free play

`Record` lists everything else that can bear on a table: groups, byes, deductions, withdrawals and lots. None of them
needs a match to be written or voided, so taking one back is a matter of leaving it out.
"""

from league.rules.tables.caps import Caps
from league.rules.tables.meetings import Meeting, Tally, cross_table
from league.rules.tables.record import Ending, Record, Result, Withdrawal
from league.rules.tables.settings import ChampionshipSettings
from league.rules.tables.table import Row, build_tables
from league.rules.tables.tiebreaks import TIEBREAKS, Split

__all__ = [
    "TIEBREAKS",
    "Caps",
    "ChampionshipSettings",
    "Ending",
    "Meeting",
    "Record",
    "Result",
    "Row",
    "Split",
    "Tally",
    "Withdrawal",
    "build_tables",
    "cross_table",
]
