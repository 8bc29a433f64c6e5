"""What every kind of draw shares."""

from collections.abc import Mapping, Sequence
from typing import NamedTuple

import rustworkx

from ratings.errors import Refused
from ratings.events import Side
from ratings.translation import gettext as _
from ratings.translation import grouped

MAX_ENTRANTS = 1024

Pairing = tuple[int, int]
Doubles = tuple[Pairing, Pairing]
"""Two partners, and their two opponents."""


class Round(NamedTuple):
    pairings: Sequence[Pairing]
    """Each as home and away."""
    idle: int | None = None
    """In an odd field, who rests (round robin) or has the bye (Swiss)."""
    repeats: Sequence[Pairing] = ()
    """Swiss pairings that have met before. There are some only when no round can avoid it.

    At a club night, those who have been partners before."""
    won_by_forfeit: Sequence[int] = ()
    """Known once a Swiss round is over. Like the bye, it is a win without playing."""
    doubles: Sequence[Doubles] = ()
    """The matches of entrants who are partners for this round only."""
    resting: Sequence[int] = ()
    """Those for whom there is no room on a court. Unlike a bye, this earns nothing."""
    forfeited: Sequence[Pairing] = ()
    """Those of the pairings that were not played, and so put nobody at home or away."""

    @property
    def line_ups(self) -> list[Sequence[Sequence[int]]]:
        """The players on each side of every match."""
        return [*(((home,), (away,)) for home, away in self.pairings), *self.doubles]


class Group(NamedTuple):
    entrants: Sequence[int]
    rounds: Sequence[Round]


def check_field(entrants: Sequence[int]) -> None:
    if not 2 <= len(entrants) <= MAX_ENTRANTS:
        message = _("A draw needs from 2 to %(limit)s entrants, not %(count)s.")
        raise Refused(message % {"limit": grouped(MAX_ENTRANTS), "count": grouped(len(entrants))})
    if len(set(entrants)) < len(entrants):
        raise Refused(_("Nobody can be entered twice."))


def rounds_to_halve(size: int) -> int:
    """How many knockout rounds leave one entrant."""
    return (size - 1).bit_length()


def match_cheaply(costs: Mapping[Pairing, tuple[int, ...]], size: int) -> list[Pairing]:
    """As many pairs of `range(size)` as can be made from those offered, at the least cost, each lower number first.

    A pair's costs are in falling order of importance: no total of later ones outweighs one unit of an earlier one.
    They are folded into a single weight, which rustworkx holds in 128 bits.
    """
    folded = [0] * len(costs)
    for column in zip(*costs.values(), strict=True):
        radix = max(column) * (size // 2) + 1
        folded = [total * radix + cost for total, cost in zip(folded, column, strict=True)]
    ceiling = max(folded, default=0) + 1
    graph: rustworkx.PyGraph[int, int] = rustworkx.PyGraph()
    graph.add_nodes_from(range(size))
    graph.add_edges_from([(*pair, ceiling - total) for pair, total in zip(costs, folded, strict=True)])
    matching = rustworkx.max_weight_matching(graph, max_cardinality=True, weight_fn=int)
    return sorted((min(pair), max(pair)) for pair in matching)


def check_series(winner: Side, loser: Side, best_of: int) -> None:
    """Check a score.

    In a best of one it is the game's own, and may be level after penalties. Otherwise it is games won.
    """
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
