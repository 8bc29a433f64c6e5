"""What trying other rules found."""

from dataclasses import dataclass
from typing import NamedTuple

from league.rules.ruleset import Ruleset
from league.rules.shifts import Position, Shift
from ratings.evaluation import Comparison

Rulesets = tuple[Ruleset, ...]


class Table(NamedTuple):
    ruleset: Ruleset
    top: list[Position]
    largest_shifts: list[Shift]
    shifted: int


@dataclass
class Findings:
    """The first table and scorecard are those of the season's own rules."""

    tables: list[Table]
    comparison: Comparison
    revision: int
