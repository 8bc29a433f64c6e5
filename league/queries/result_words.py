from collections.abc import Callable, Mapping, Sequence

from django.utils.translation import gettext as _

from league.models import Player
from league.rules.names import isolated
from league.rules.unrated import is_double_forfeit
from ratings.events import Side


def result_in_words(
    sides: Sequence[Side],
    players: Mapping[int, Player],
    *,
    scheduled: bool = False,
    dress: Callable[[str], str] = isolated,
) -> str:
    """`Ada beat Bob 10–4`, or `1. Ada (10), 2. Bob (4), 3. Cy (1)`. Every name goes through `dress`."""
    ordered = sorted(sides, key=lambda side: side.place)
    names = [" + ".join(dress(name_of(pk, players)) for pk in side.players) for side in ordered]
    if len(sides) != 2:
        scores = ["" if side.score is None else f" ({side.score})" for side in ordered]
        return ", ".join(
            f"{side.place}. {name}{score}" for side, name, score in zip(ordered, names, scores, strict=True)
        )
    first, second = ordered
    words = _("%(first)s drew with %(second)s") if first.place == second.place else _("%(first)s beat %(second)s")
    if scheduled:
        words = _("%(first)s v %(second)s")
    elif is_double_forfeit(sides):
        words = _("%(first)s and %(second)s both forfeited")
    score = "" if first.score is None else f" {first.score}–{second.score}"
    return words % {"first": names[0], "second": names[1]} + score


def name_of(pk: int, players: Mapping[int, Player]) -> str:
    return players[pk].name if pk in players else _("Player %(id)s") % {"id": pk}
