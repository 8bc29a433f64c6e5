"""Two captains choose their teams in turns. A party is picked whole."""

from collections.abc import Iterable, Sequence
from statistics import fmean
from typing import NamedTuple, Self


class Party(NamedTuple):
    """Those who joined together, or one player who came alone."""

    id: int
    ratings: tuple[int, ...]


class Draft(NamedTuple):
    teams: tuple[tuple[Party, ...], tuple[Party, ...]]
    """In the order of picking, so each begins with its captain's party."""
    pool: tuple[Party, ...]
    picked_last: int = 0
    snake: bool = True

    @classmethod
    def begin(cls, candidates: Sequence[Party], *, snake: bool = True) -> Self:
        """The first candidate leads one team, and the next who could oppose them leads the other, which picks first."""
        first, *others = candidates
        drafts = (
            cls(((rival,), (first,)), tuple(each for each in others if each != rival), snake=snake) for rival in others
        )
        return next(draft for draft in drafts if draft.can_be_finished)

    @property
    def turn(self) -> int:
        """The smaller team picks, so picking a party costs as many turns as it has players."""
        first, second = map(_players, self.teams)
        if first == second:
            return self.picked_last if self.snake else 0
        return int(second < first)

    @property
    def can_be_finished(self) -> bool:
        """Whether the pool can still be shared out into two teams of one size."""
        first, second = map(_players, self.teams)
        differences = {first - second}
        for party in self.pool:
            differences = {each + sign * len(party.ratings) for each in differences for sign in (1, -1)}
        return 0 in differences

    @property
    def options(self) -> list[Party]:
        """Whom the captain may pick, the strongest first."""
        allowed = [party for party in self.pool if self.after(party).can_be_finished]
        return sorted(allowed, key=lambda party: (-fmean(party.ratings), party.id))

    def after(self, party: Party) -> Self:
        side, (first, second) = self.turn, self.teams
        teams = (first, (*second, party)) if side else ((*first, party), second)
        return self._replace(teams=teams, pool=tuple(each for each in self.pool if each != party), picked_last=side)

    def hurried(self) -> Self:
        """Make every pick in which the captain has no say, because the whole of their options must join them."""
        draft = self
        while draft.pool and _players(options := draft.options) == draft._places_left:
            draft = draft.after(options[0])
        return draft

    @property
    def _places_left(self) -> int:
        return _players((*self.teams[0], *self.teams[1], *self.pool)) // 2 - _players(self.teams[self.turn])


def _players(parties: Iterable[Party]) -> int:
    return sum(len(party.ratings) for party in parties)
