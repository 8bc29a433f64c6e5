"""The facts that a table is computed from."""

from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from enum import StrEnum
from typing import NamedTuple

from league.rules.outcome import Outcome
from ratings.events import Side


class Ending(StrEnum):
    PLAYED = "played"
    FORFEIT = "forfeit"
    """Counts like any other result, with its score if one was awarded."""
    DOUBLE_FORFEIT = "double_forfeit"
    """A loss for both, whatever the sides' places and scores say."""


class Withdrawal(StrEnum):
    ANNUL = "annul"
    FORFEIT_REST = "forfeit_rest"


class Result(NamedTuple):
    id: int | None
    """The match's, or `None` for a forfeit that follows from a withdrawal."""
    sides: Sequence[Side]
    """The home side first."""
    outcome: Outcome
    ending: Ending = Ending.PLAYED

    def among(self, keep: Callable[[Side], bool]) -> "Result | None":
        """What is left when only some of the sides count."""
        sides = [side for side in self.sides if keep(side)]
        return self._replace(sides=sides) if len(sides) > 1 else None


@dataclass(frozen=True)
class Record:
    results: Sequence[Result] = ()
    groups: Sequence[Sequence[int]] = ()
    """Who is in each table; equal entrants keep this order. Without groups, one table holds all who have played."""
    unplayed: Sequence[tuple[int, int]] = ()
    """Fixtures without a result, as home and away. They count for nothing unless a withdrawal forfeits them."""
    byes: Sequence[int] = ()
    """An entrant for each Swiss bye. Resting in a round robin is not one."""
    walkover: Outcome = field(default=Outcome(0, ""))
    """Gives the points for a bye, and for a fixture forfeited by a withdrawal."""
    deductions: Mapping[int, int] = field(default_factory=dict)
    """The points taken from each entrant, in all."""
    withdrawals: Mapping[int, Withdrawal] = field(default_factory=dict)
    lots: Sequence[Sequence[int]] = ()
    """Drawings of lots, oldest first, each best first. One settles a tie only if it included everyone in that tie."""

    @property
    def annulled(self) -> set[int]:
        return {entrant for entrant, how in self.withdrawals.items() if how == Withdrawal.ANNUL}

    def counted_results(self) -> Iterator[Result]:
        """The results once withdrawals have had their effect."""
        annulled = self.annulled
        for result in (*self.results, *self._forfeited_fixtures()):
            if counted := result.among(lambda side: annulled.isdisjoint(side.players)) if annulled else result:
                yield counted

    def _forfeited_fixtures(self) -> Iterator[Result]:
        for fixture in self.unplayed:
            if absent := self.withdrawals.keys() & fixture:
                sides = [Side((entrant,), 2 if entrant in absent else 1) for entrant in fixture]
                yield Result(None, sides, self.walkover, Ending.FORFEIT if len(absent) == 1 else Ending.DOUBLE_FORFEIT)
