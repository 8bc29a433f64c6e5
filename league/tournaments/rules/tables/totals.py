"""What results add up to. Results can be added and taken out in any order, so a table need not read them all."""

from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator, Sequence
from typing import NamedTuple, Self

from league.core.rules.results import Outcome
from ratings.events import DRAW, LOSS, WIN, Side, results

COLUMN_OF = {WIN: 0, DRAW: 1, LOSS: 2}

Line = tuple[int, Outcome, Sequence[int]]
"""An entrant, an outcome type, and eight figures: a `Tally`'s first five, what they scored in defeats, what they
conceded in wins, and their double forfeits."""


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
        """Each side's players, verdict, score and score against. With several opponents, that is the best of theirs."""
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


class Tally(NamedTuple):
    won: int = 0
    drawn: int = 0
    lost: int = 0
    score_for: int = 0
    score_against: int = 0
    earned: int = 0
    """Points from matches alone."""
    won_by_forfeit: int = 0
    forfeited: int = 0

    @property
    def played(self) -> int:
        return self.won + self.drawn + self.lost

    @property
    def score_difference(self) -> int:
        return self.score_for - self.score_against


class Totals:
    """Kept apart by outcome type, so that they hold whatever each is worth."""

    def __init__(self, lines: Iterable[Line] = ()) -> None:
        self._counts: defaultdict[tuple[int, Outcome], list[int]] = defaultdict(lambda: [0] * 8)
        self._counts.update(((entrant, outcome), list(counts)) for entrant, outcome, counts in lines)

    def __iter__(self) -> Iterator[Line]:
        return ((entrant, outcome, counts) for (entrant, outcome), counts in self._counts.items() if any(counts))

    def add(self, results: Iterable[Result], times: int = 1) -> Self:
        """Add results to the totals or, with `times` of -1, take them out."""
        for result in results:
            for players, verdict, score_for, score_against in result.by_side():
                for entrant in players:
                    counts = self._counts[entrant, result.outcome]
                    counts[COLUMN_OF[verdict]] += times
                    counts[3] += times * (score_for or 0)
                    counts[4] += times * (score_against or 0)
                    if verdict == LOSS:
                        counts[5] += times * (score_for or 0)
                    elif verdict == WIN:
                        counts[6] += times * (score_against or 0)
                    counts[7] += times * result.is_double_forfeit
        return self

    def tallies(self, draw_points: int) -> defaultdict[int, Tally]:
        """Each entrant's figures. A side that forfeited counts as having scored nothing, whatever was entered."""
        found: defaultdict[int, Tally] = defaultdict(Tally)
        for entrant, outcome, (won, drawn, lost, scored, conceded, in_defeats, in_wins, double_forfeits) in self:
            earned = won * outcome.winner_points + drawn * draw_points + lost * outcome.loser_points
            if outcome.is_forfeit:
                tally = Tally(won, drawn, lost, scored - in_defeats, conceded - in_wins, earned, won, lost)
            else:
                tally = Tally(won, drawn, lost, scored, conceded, earned, 0, double_forfeits)
            found[entrant] = Tally(*map(int.__add__, found[entrant], tally)) if entrant in found else tally
        return found
