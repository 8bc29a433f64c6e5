"""What results add up to. Results can be added and taken out in any order, so a table need not read them all."""

from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from operator import add
from typing import NamedTuple, Self

from league.core.rules.results import Outcome
from league.core.rules.scores import games
from league.tournaments.rules.tables.points import Points, Result
from ratings.events import DRAW, LOSS, WIN, Score, exact

COLUMN_OF = {WIN: 0, DRAW: 1, LOSS: 2}

Line = tuple[int, Outcome, Score, Sequence[Score]]
"""An entrant, an outcome type, a worth, and the figures that `FIGURES` names."""
FIGURES = (
    "won", "drawn", "lost", "score_for", "score_against", "scored_in_defeats", "conceded_in_wins",
    "double_forfeits", "earned", "games_for", "games_against",
)  # fmt: skip


class Tally(NamedTuple):
    won: int = 0
    drawn: int = 0
    lost: int = 0
    score_for: Score = 0
    score_against: Score = 0
    earned: Score = 0
    """Points from matches alone."""
    won_by_forfeit: int = 0
    forfeited: int = 0
    games_for: int = 0
    games_against: int = 0
    dropped: Score = 0
    """The points of those matches that are not among the entrant's best."""

    @property
    def played(self) -> int:
        return self.won + self.drawn + self.lost

    @property
    def score_difference(self) -> Score:
        return exact(self.score_for - self.score_against)

    @property
    def game_difference(self) -> int:
        return self.games_for - self.games_against


class Totals:
    """Kept apart by outcome type. If only the best results count, also by worth: the points that each match earned."""

    def __init__(self, points: Points, lines: Iterable[Line] = ()) -> None:
        self.points = points
        self._counts: defaultdict[tuple[int, Outcome, Score], list[Score]] = defaultdict(lambda: [0] * len(FIGURES))
        self._counts.update(((entrant, outcome, worth), list(counts)) for entrant, outcome, worth, counts in lines)

    def __iter__(self) -> Iterator[Line]:
        return ((*key, counts) for key, counts in self._counts.items() if any(counts))

    def add(self, results: Iterable[Result], times: int = 1) -> Self:
        """Add results to the totals or, with `times` of -1, take them out.

        Each sum is rounded as it is made, so that fractions come out exactly the same in any order.
        """
        points, lowest_wins = self.points, self.points.scoring.lowest_wins
        for result in results:
            # Where the lowest score wins, a forfeiter's nothing would be the best score of all.
            weight = 0 if lowest_wins and result.is_forfeit else times
            for side, verdict, score_for, score_against in result.by_side(lowest_wins):
                earned = points.earned(result, side, verdict)
                scored, conceded = weight * (score_for or 0), weight * (score_against or 0)
                for entrant in side.players:
                    counts = self._counts[entrant, result.outcome, earned if points.best_results else 0]
                    counts[COLUMN_OF[verdict]] += times
                    counts[3] = round(counts[3] + scored, 3)
                    counts[4] = round(counts[4] + conceded, 3)
                    if verdict == LOSS:
                        counts[5] = round(counts[5] + scored, 3)
                    elif verdict == WIN:
                        counts[6] = round(counts[6] + conceded, 3)
                    counts[7] += times * result.is_double_forfeit
                    counts[8] = round(counts[8] + times * earned, 3)
                    if side.details and side.details.sets and not result.is_double_forfeit:
                        won, lost = games(side, result.sides[side is result.sides[0]], points.scoring)
                        counts[9] += 0 if result.is_forfeit and verdict == LOSS else times * won
                        counts[10] += 0 if result.is_forfeit and verdict == WIN else times * lost
        return self

    def tallies(self) -> defaultdict[int, Tally]:
        """Each entrant's figures. A side that forfeited counts as having scored nothing, whatever was entered."""
        sums: dict[int, tuple[Score, ...]] = {}
        worths: defaultdict[int, list[tuple[Score, Score]]] = defaultdict(list)
        for entrant, outcome, worth, counts in self:
            won, drawn, lost, scored, conceded, in_defeats, in_wins, double_forfeits, earned, *in_games = counts
            if outcome.is_forfeit:
                line = (won, drawn, lost, scored - in_defeats, conceded - in_wins, earned, won, lost, *in_games)
            else:
                line = (won, drawn, lost, scored, conceded, earned, 0, double_forfeits, *in_games)
            sums[entrant] = tuple(map(add, sums[entrant], line)) if entrant in sums else line
            if self.points.best_results:
                worths[entrant].append((worth, won + drawn + lost))
        found: defaultdict[int, Tally] = defaultdict(Tally)
        for entrant, (won, drawn, lost, scored, conceded, earned, *rest) in sums.items():
            kept = _best(worths[entrant], self.points.best_results) if worths else earned
            figures = (exact(scored), exact(conceded), exact(kept), *rest, exact(earned - kept) if worths else 0)
            found[entrant] = Tally._make((won, drawn, lost, *figures))
        return found


def _best(worths: Iterable[tuple[Score, Score]], wanted: Score) -> Score:
    """The points of the best matches, given how many matches earned each number of points."""
    total: Score = 0
    for worth, count in sorted(worths, reverse=True):
        total += worth * min(count, wanted)
        wanted -= min(count, wanted)
    return total


def quotient(dividend: Score, divisor: Score) -> float:
    """Divided as whole thousandths, so that 0.3 / 0.1 equals 3 / 1."""
    return round(1000 * dividend) / round(1000 * divisor)
