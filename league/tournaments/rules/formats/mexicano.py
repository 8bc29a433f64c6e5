"""Mexicano: each round is drawn from the table, so that matches get closer as the evening goes on.

The table alone says who plays with whom. The only choice is who rests, among those whose turn it is. That choice
avoids repeated partners, and after that it avoids resting anyone who did not play the last round.
"""

from collections.abc import Collection, Iterator, Sequence
from itertools import combinations
from math import comb
from random import Random

from league.tournaments.rules.formats.club_night import ON_A_COURT, ClubNight, Evening
from league.tournaments.rules.formats.field import Doubles
from ratings.translation import gettext as _

MOST_CHOICES = 1000


class Mexicano(ClubNight):
    name = "mexicano"

    @staticmethod
    def title() -> str:
        return _("Mexicano")

    def describe(self) -> Iterator[str]:
        yield from super().describe()
        yield _("Each round is drawn from the table: 1 and 4 play 2 and 3, then 5 and 8 play 6 and 7, and so on.")
        yield _("The first round follows the order of the entrants.")

    def match_up(self, here: Sequence[int], courts: int, evening: Evening) -> list[Doubles]:
        certain, candidates, spare = evening.due_to_rest(here, courts)

        def cost(chosen: Sequence[int]) -> tuple[int, int]:
            repeats = sum(evening.partnered[pair] for sides in _by_rank(here, {*certain, *chosen}) for pair in sides)
            return repeats, sum(who not in evening.just_played for who in chosen)

        # Other things being equal, the lowest in the table rest first.
        in_order = sorted(candidates, key=lambda who: (who not in evening.just_played, -here.index(who)))
        chosen = min(_choices(in_order, spare, Random(len(evening.rounds))), key=cost)
        return _by_rank(here, {*certain, *chosen})


def _by_rank(table: Sequence[int], resting: Collection[int]) -> list[Doubles]:
    playing = [who for who in table if who not in resting]
    fours = (playing[top : top + ON_A_COURT] for top in range(0, len(playing), ON_A_COURT))
    return [((first, fourth), (second, third)) for first, second, third, fourth in fours]


def _choices(candidates: Sequence[int], count: int, luck: Random) -> Iterator[Sequence[int]]:
    """Every way to choose so many or, if there are too many ways, a sample. The first are the first candidates."""
    if comb(len(candidates), count) <= MOST_CHOICES:
        yield from combinations(candidates, count)
    else:
        yield candidates[:count]
        yield from (luck.sample(candidates, count) for _attempt in range(MOST_CHOICES))
