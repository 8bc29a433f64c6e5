from collections.abc import Callable, Sequence
from typing import NamedTuple

from league.rules.outcome import Outcome
from ratings.events import LOSS, Side, results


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

    def by_side(self) -> Sequence[tuple[Sequence[int], float, int | None, int | None]]:
        """Each side's players, verdict, score and the score against it, which of several is the best."""
        sides = self.sides
        if self.is_double_forfeit:
            return [(side.players, LOSS, None, None) for side in sides]
        scores = [side.score for side in sides]
        if len(sides) > 2 and None not in scores:
            *_others, second, best = sorted(side.score or 0 for side in sides)
            against: Sequence[int | None] = [second if score == best else best for score in scores]
        else:
            against = scores[::-1]
        return list(zip([side.players for side in sides], results(sides), scores, against, strict=True))

    def among(self, keep: Callable[[Side], bool]) -> "Result | None":
        """What is left when only some of the sides count."""
        sides = [side for side in self.sides if keep(side)]
        return self._replace(sides=sides) if len(sides) > 1 else None
