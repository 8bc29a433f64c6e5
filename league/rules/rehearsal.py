"""A change and what it would do, as plain values that can wait in the database."""

from datetime import datetime
from typing import NamedTuple

from league.rules.ruleset import Ruleset
from league.rules.shapes import Sides, StatisticsByPlayer
from league.rules.shifts import Shifts


class EventFacts(NamedTuple):
    id: int | None
    kind: str
    status: str
    at: datetime
    day: int
    outcome_id: int | None
    sides: Sides
    statistics: StatisticsByPlayer | None
    amount: int | None
    reverses: int | None


class Sketch(NamedTuple):
    """What a `Proposal` for a ranked season holds."""

    events: list[EventFacts]
    ruleset: Ruleset | None
    starts: dict[int, int] | None
    relabelled: dict[int, int] | None
    undoing: int | None


class Gain(NamedTuple):
    """What the first proposed event adds to a player's rating."""

    player: int
    before: int
    delta: int
    comeback: int = 0
    """The part of it that comes from ending their placement after an absence."""


class Forecast(NamedTuple):
    shifts: Shifts
    changes: list[Gain]
