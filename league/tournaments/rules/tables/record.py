"""The facts that a table is computed from."""

from collections.abc import Callable, Collection, Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from enum import StrEnum

from league.core.rules.results import Outcome
from league.core.rules.sports import Scoring
from league.tournaments.rules.tables.points import Points, Result
from league.tournaments.rules.tables.totals import Line, Totals
from ratings.events import Side

Circles = Sequence[Collection[int]]
"""Sets of entrants that do not overlap."""


class Withdrawal(StrEnum):
    ANNUL = "annul"
    FORFEIT_REST = "forfeit_rest"


@dataclass(frozen=True)
class Record:
    results: Sequence[Result] = ()
    summed: Iterable[Line] = ()
    """Further results, added up already under the same rules."""
    look_up: Callable[[Circles, int], Iterable[Result]] = field(default=lambda _circles, _least: ())
    """Those of the further results in which at least so many of one circle played."""
    groups: Sequence[Sequence[int]] = ()
    """Who is in each table; equal entrants keep this order. Without groups, one table holds all who have played."""
    unplayed: Sequence[tuple[int, int]] = ()
    """Fixtures without a result, as home and away. They count for nothing unless a withdrawal forfeits them."""
    no_shows: Sequence[tuple[tuple[int, int], Collection[int]]] = ()
    """Further fixtures without a result, each with those who forfeit it by being away."""
    missed: Sequence[tuple[int, float]] = ()
    """An entrant for each round that they missed, and whether it earns as much as a `WIN` or a `DRAW`, or nothing."""
    byes: Sequence[int] = ()
    """An entrant for each Swiss bye. Resting in a round robin is not one."""
    walkover: Outcome = field(default=Outcome(0, ""))
    """Gives the points for a bye, and for a fixture forfeited by a withdrawal."""
    deductions: Mapping[int, int] = field(default_factory=dict)
    """The points taken from each entrant, in all."""
    withdrawals: Mapping[int, Withdrawal] = field(default_factory=dict)
    lots: Sequence[Sequence[int]] = ()
    """Drawings of lots, oldest first, each best first. One settles a tie only if it included everyone in that tie."""
    scoring: Scoring = field(default_factory=Scoring)

    @property
    def annulled(self) -> set[int]:
        return {entrant for entrant, how in self.withdrawals.items() if how == Withdrawal.ANNUL}

    def counted_totals(self, points: Points) -> Totals:
        """Of every result, once withdrawals have had their effect."""
        spoilt = list(self.look_up([self.annulled], 1))
        counted = self._without_the_annulled([*spoilt, *self.results, *self._forfeited_fixtures()])
        return Totals(points, self.summed).add(spoilt, -1).add(counted)

    def counted_results(self, circles: Circles, *, mutual: bool) -> Iterator[Result]:
        """At least those of the circles' entrants, or those within a circle, once withdrawals have had their effect."""
        looked_up = self.look_up(circles, 2 if mutual else 1)
        return self._without_the_annulled([*looked_up, *self.results, *self._forfeited_fixtures()])

    def _without_the_annulled(self, results: Iterable[Result]) -> Iterator[Result]:
        annulled = self.annulled
        for result in results:
            if counted := result.among(lambda side: annulled.isdisjoint(side.players)) if annulled else result:
                yield counted

    def _forfeited_fixtures(self) -> Iterator[Result]:
        left_behind = [(fixture, self.withdrawals.keys() & fixture) for fixture in self.unplayed]
        for fixture, absent in (*left_behind, *self.no_shows):
            if absent:
                sides = [Side((entrant,), 2 if entrant in absent else 1) for entrant in fixture]
                yield Result(None, sides, self.walkover._replace(counts=False), is_double_forfeit=len(absent) == 2)
