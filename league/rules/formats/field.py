"""What every kind of draw shares."""

from collections.abc import Sequence
from typing import NamedTuple

from ratings.errors import Refused
from ratings.translation import gettext as _

MAX_ENTRANTS = 1024

Pairing = tuple[int, int]


class Round(NamedTuple):
    pairings: Sequence[Pairing]
    """Each as home and away."""
    idle: int | None = None
    """In an odd field, who rests (round robin) or has the bye (Swiss)."""
    repeats: Sequence[Pairing] = ()
    """Swiss pairings that have met before. There are some only when no round can avoid it."""
    won_by_forfeit: Sequence[int] = ()
    """Known once a Swiss round is over. Like the bye, it is a win without playing."""


def check_field(entrants: Sequence[int]) -> None:
    if not 2 <= len(entrants) <= MAX_ENTRANTS:
        message = _("A draw needs from 2 to %(limit)s entrants, not %(count)s.")
        raise Refused(message % {"limit": f"{MAX_ENTRANTS:,}", "count": f"{len(entrants):,}"})
    if len(set(entrants)) < len(entrants):
        raise Refused(_("Nobody can be entered twice."))


def rounds_to_halve(size: int) -> int:
    """How many knockout rounds leave one entrant."""
    return (size - 1).bit_length()
