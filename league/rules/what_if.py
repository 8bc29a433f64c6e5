"""What trying other rules found. Players are named by id only, so anonymising reaches it."""

from dataclasses import dataclass
from typing import NamedTuple

from league.rules.ruleset import Ruleset
from ratings.evaluation import Comparison

Rulesets = tuple[Ruleset, ...]


class Position(NamedTuple):
    player: int
    rating: int
    rank: int | None


class Shift(NamedTuple):
    """Either is `None` for someone who is not in that table."""

    old: Position | None
    new: Position | None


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
