from ratings.errors import Refused
from ratings.events import Side
from ratings.translation import gettext as _


def check_series(winner: Side, loser: Side, best_of: int) -> None:
    """In a best of one the score is the game's own, and may be level if penalties decided it. Otherwise it is games."""
    if winner.place == loser.place:
        raise Refused(_("A knockout match needs a winner."))
    if winner.score is None or loser.score is None:
        return
    needed = best_of // 2 + 1
    if best_of > 1 and not loser.score < winner.score == needed:
        message = _(
            "This match is the best of %(best_of)s, so the winner takes %(needed)s games and the loser fewer, "
            "not %(score)s."
        )
        raise Refused(message % {"best_of": best_of, "needed": needed, "score": f"{winner.score}–{loser.score}"})
