"""Who moves up from the waiting list, who plays, and how those who came alone could be paired."""

from collections.abc import Iterable, Mapping, Sequence
from typing import Protocol, TypeVar


class Applicant(Protocol):
    """A player, a pair or a team. Lists of them are in the order in which they signed up."""

    @property
    def size(self) -> float:
        """The places that it takes. Someone who waits for a partner takes half of one."""

    @property
    def has_place(self) -> bool: ...

    @property
    def is_here(self) -> bool: ...


A = TypeVar("A", bound=Applicant)


def moving_up(applicants: Sequence[A], limit: int | None) -> list[A]:
    """Those on the waiting list for whom there is now room. A lower limit takes nobody's place away."""
    placed = [each for each in applicants if each.has_place]
    return _fitting((each for each in applicants if not each.has_place), placed, limit)


def playing(ready: Sequence[A], limit: int | None, *, checks_in: bool, staying: Sequence[A] = ()) -> list[A]:
    """Those with a place. During check-in they must be here, and anyone waiting who is here fills what they leave.

    Those `staying` have started to play, so nobody can take their places back.
    """
    started = set(map(id, staying))
    others = [each for each in ready if id(each) not in started and (each.is_here or not checks_in)]
    placed = [*staying, *(each for each in others if each.has_place)]
    return placed + _fitting((each for each in others if checks_in and not each.has_place), placed, limit)


def _fitting(waiting: Iterable[A], placed: Iterable[A], limit: int | None) -> list[A]:
    if limit is None:
        return list(waiting)
    room, chosen = limit - sum(each.size for each in placed), []
    for each in waiting:
        if each.size <= room:
            room -= each.size
            chosen.append(each)
    return chosen


def balanced_pairs(ratings: Mapping[int, float]) -> list[tuple[int, int]]:
    """The strongest with the weakest, and so on inwards. Of an odd number, the last to be listed is left over."""
    ranked = sorted(list(ratings)[: len(ratings) // 2 * 2], key=lambda each: -ratings[each])
    return [(ranked[index], ranked[-1 - index]) for index in range(len(ranked) // 2)]
