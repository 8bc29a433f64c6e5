from typing import NamedTuple


class Outcome(NamedTuple):
    id: int
    name: str
    counts: bool = True
    multiplier: float = 1
    winner_points: int = 3
    loser_points: int = 0

    @property
    def is_forfeit(self) -> bool:
        """Where nothing is rated, a type that would not count for rating is a match that was not played out."""
        return not self.counts
