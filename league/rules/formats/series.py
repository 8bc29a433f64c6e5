from ratings.errors import Refused
from ratings.events import Side


def check_series(winner: Side, loser: Side, best_of: int) -> None:
    """In a best of one the score is the game's own, and may be level if penalties decided it. Otherwise it is games."""
    if winner.place == loser.place:
        raise Refused("A knockout match needs a winner.")
    if winner.score is None or loser.score is None:
        return
    needed = best_of // 2 + 1
    if best_of > 1 and not loser.score < winner.score == needed:
        raise Refused(
            f"This match is the best of {best_of}, so the winner takes {needed} games and the loser fewer, "
            f"not {winner.score}–{loser.score}."
        )
