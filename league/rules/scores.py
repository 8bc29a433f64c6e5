"""Whether a result and its score tell the same story."""

from collections.abc import Sequence
from itertools import permutations

from ratings.events import Side


def contradicts_score(sides: Sequence[Side]) -> bool:
    """Some side scored more than another without being placed above it.

    Level scores with a winner are no contradiction: something else, such as penalties, decided the match.
    """
    scored = [(side.score, side.place) for side in sides if side.score is not None]
    return any(score > lower and place >= behind for (score, place), (lower, behind) in permutations(scored, 2))
