from typing import NamedTuple

from ratings.events import DRAW, LOSS, WIN


class Outcome(NamedTuple):
    id: int
    name: str
    counts: bool = True
    multiplier: float = 1
    winner_points: int = 3
    loser_points: int = 0

    def points(self, verdict: float, draw_points: int) -> int:
        return {WIN: self.winner_points, DRAW: draw_points, LOSS: self.loser_points}[verdict]

    @property
    def is_forfeit(self) -> bool:
        """Where nothing is rated, a type that would not count for rating is a match that was not played out."""
        return not self.counts
