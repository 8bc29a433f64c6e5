"""A result, and the points that it earns in a table."""

from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass, field
from math import inf
from typing import NamedTuple

from league.core.rules.results import Outcome
from league.core.rules.scores import has_scores, is_close
from league.core.rules.sports import Scoring
from ratings.events import DRAW, LOSS, WIN, Score, Side, exact, results


class Result(NamedTuple):
    id: int | None
    """The match's, or `None` for a forfeit that follows from a withdrawal."""
    sides: Sequence[Side]
    """The home side first."""
    outcome: Outcome
    is_double_forfeit: bool = False
    """A loss for both, whatever the sides' places and scores say."""

    @property
    def is_forfeit(self) -> bool:
        return self.is_double_forfeit or self.outcome.is_forfeit

    def by_side(self, lowest_wins: bool = False) -> Sequence[tuple[Side, float, Score | None, Score | None]]:
        """Each side, its verdict, score and score against. With several opponents, that is the best of theirs."""
        sides = self.sides
        if self.is_double_forfeit:
            return [(side, LOSS, None, None) for side in sides]
        scores = [side.score for side in sides]
        if len(sides) > 2:
            best, second, *_others = (
                *sorted((each for each in scores if each is not None), reverse=not lowest_wins),
                None,
                None,
            )
            against = [None if score is None else second if score == best else best for score in scores]
        else:
            against = scores[::-1]
        return list(zip(sides, results(sides), scores, against, strict=True))

    def among(self, keep: Callable[[Side], bool]) -> "Result | None":
        """What is left when only some of the sides count."""
        sides = [side for side in self.sides if keep(side)]
        return self._replace(sides=sides) if len(sides) > 1 else None


@dataclass(frozen=True)
class Points:
    """With the outcome types, this is every rule that a league's totals depend on."""

    scoring: Scoring = field(default_factory=Scoring)
    draw: Score = 0
    close_win: Score | None = None
    """`None` leaves it to the outcome type, like any other win."""
    close_loss: Score | None = None
    per_score: Score = 0
    places: tuple[Score, ...] = ()
    """If there are any, they replace the points for a win, a draw and a loss."""
    best_results: int = 0
    for_results: bool = True
    """Whether winning, drawing or losing earns anything in itself."""

    def earned(self, result: Result, side: Side, verdict: float) -> Score:
        outcome = result.outcome
        if verdict == LOSS and result.is_forfeit:
            return outcome.loser_points if self.for_results else 0
        if not self.for_results:
            points: Score = 0
        elif self.places:
            points = self._for_place(result.sides, side)
        elif verdict == DRAW:
            points = self.draw
        else:
            points = outcome.winner_points if verdict == WIN else outcome.loser_points
            close = self.close_win if verdict == WIN else self.close_loss
            if close is not None and self._is_close(result):
                points = close
        if self.per_score and side.score:
            return exact(round(points + self.per_score * side.score, 2))
        return points

    def of_each_side(self, result: Result) -> list[Score]:
        return [self.earned(result, side, verdict) for side, verdict, _for, _against in result.by_side()]

    def for_a_win(self, outcome: Outcome) -> Score:
        return self.places[0] if self.places else outcome.winner_points

    def range(self, outcomes: Iterable[Outcome]) -> tuple[float, float]:
        """The least and the most that one match can add to an entrant's points."""
        possible = [self.draw, *(each for each in (self.close_win, self.close_loss) if each is not None)]
        if self.places:
            possible = [*self.places, 0]
        possible += [each for outcome in outcomes for each in (self.for_a_win(outcome), outcome.loser_points)]
        least = min(0, *possible) if self.best_results else min(possible)
        if self.per_score:
            return -inf if self.scoring.negative_scores else least, inf
        return least, max(possible) - (least if self.best_results else 0)

    def _for_place(self, sides: Sequence[Side], side: Side) -> Score:
        """Tied sides share the points of the places that they take up. One that did not finish gets none."""
        if side.score is None and has_scores(sides):
            return 0
        ahead = sum(each.place < side.place for each in sides)
        tied = sum(each.place == side.place for each in sides)
        return exact(round(sum(self.places[ahead : ahead + tied]) / tied, 2))

    def _is_close(self, result: Result) -> bool:
        return not (result.is_forfeit or result.outcome.stops_early) and is_close(result.sides, self.scoring)
