"""Dividing parties into the two most even teams. A team is a tuple of indexes into the parties."""

from collections.abc import Callable, Iterator, Sequence
from functools import lru_cache
from itertools import chain, combinations, groupby, takewhile
from math import inf
from operator import itemgetter, sub
from typing import NamedTuple

# Twelve solos have 462 splits. Each two more bring about four times as many.
MOST_PARTIES_FOR_EXACT_SPLIT = 12

Team = tuple[int, ...]
Teams = tuple[Team, Team]
Objection = tuple[int, ...]


class Split(NamedTuple):
    """Of two splits, the lesser is the better."""

    objection: Objection
    gap: float
    unevenness: int
    party_difference: int
    """How many more parties, solos included, one team is made of."""
    teams: Teams


class Splitter(NamedTuple):
    ratings: Sequence[Sequence[int]]
    """Each party's members. Some of the parties must add up to exactly half the players."""
    strengths: Sequence[int]
    """What each party adds to its team's total."""
    object_to: Callable[[Teams, float], Objection] = lambda teams, gap: ()
    """What is wrong with a split that has this gap. A lesser objection beats any gap."""
    unavoidable: Objection = ()
    largest_gap: float = inf

    def best(self) -> Split:
        return next(self.near_best(0))

    def near_best(self, slack: float) -> Iterator[Split]:
        """The best, and then those that are no more objectionable and whose gap is at most `slack` larger."""
        sizes = tuple(map(len, self.ratings))
        if len(sizes) <= MOST_PARTIES_FOR_EXACT_SPLIT:
            return self._near_best_of(_all_splits(sizes), slack)
        best = next(self._judge([self._draft(sizes)]))
        while True:
            found = self._near_best_of([best.teams, *_swaps(best.teams, sizes)], slack)
            improved = next(found)
            if improved[:-1] >= best[:-1]:
                return chain([improved], found)
            best = improved

    def _near_best_of(self, splits: Sequence[Teams], slack: float) -> Iterator[Split]:
        rest = self._judge(splits)
        judged = [next(rest)]
        while judged[-1].objection > self.unavoidable and (split := next(rest, None)) and split.gap <= self.largest_gap:
            judged.append(split)
        yield (best := min(judged))
        for split in takewhile(lambda each: each.gap <= best.gap + slack, chain(judged, rest)):
            if split.objection == best.objection and split is not best:
                yield split

    def _judge(self, splits: Sequence[Teams]) -> Iterator[Split]:
        """Check splits from the smallest gap up, because the first is usually fine and checking each is slow."""
        strength, total = self.strengths.__getitem__, sum(self.strengths)
        team_size = sum(map(len, self.ratings)) // 2
        differences = [(abs(2 * sum(map(strength, teams[0])) - total), teams) for teams in splits]
        differences.sort(key=itemgetter(0))
        for difference, equals in groupby(differences, key=itemgetter(0)):
            gap = difference / team_size
            ranked = [(self._unevenness(teams), abs(len(teams[0]) - len(teams[1])), teams) for _, teams in equals]
            for unevenness, party_difference, teams in sorted(ranked):
                yield Split(self.object_to(teams, gap), gap, unevenness, party_difference, teams)

    def _unevenness(self, teams: Teams) -> int:
        """How much two teams differ when compared best against best, second against second, and so on."""
        ratings = self.ratings
        first = sorted([rating for party in teams[0] for rating in ratings[party]])
        second = sorted([rating for party in teams[1] for rating in ratings[party]])
        return sum(map(abs, map(sub, first, second)))

    def _draft(self, sizes: Sequence[int]) -> Teams:
        """As near to a snake draft as whole parties allow."""
        ranked = sorted(range(len(sizes)), key=lambda party: (sizes[party], self.strengths[party]), reverse=True)
        by_players: dict[int, Team] = {0: ()}
        for party in ranked[0::4] + ranked[3::4] + ranked[1::4] + ranked[2::4]:
            for players, team in list(by_players.items()):
                by_players.setdefault(players + sizes[party], (*team, party))
        return _against_the_rest(by_players[sum(sizes) // 2], len(sizes))


def can_be_seated(sizes: Sequence[int], team_size: int) -> bool:
    """Whether these parties fit into two teams, perhaps with seats to spare."""
    totals = 1
    for size in sizes:
        totals |= totals << size
    fullest_team = (totals & ((2 << team_size) - 1)).bit_length() - 1
    return sum(sizes) - fullest_team <= team_size


@lru_cache(maxsize=4096)
def _all_splits(sizes: tuple[int, ...]) -> list[Teams]:
    team_size = sum(sizes) // 2
    return [
        _against_the_rest((0, *others), len(sizes))
        for count in range(min(len(sizes), team_size))
        for others in combinations(range(1, len(sizes)), count)
        if sizes[0] + sum(map(sizes.__getitem__, others)) == team_size
    ]


def _swaps(teams: Teams, sizes: Sequence[int]) -> Iterator[Teams]:
    """Every exchange of one party for one or two others with as many players."""
    for own, other in (teams, teams[::-1]):
        offers = [
            (sum(sizes[each] for each in offer), offer) for count in (1, 2) for offer in combinations(other, count)
        ]
        for party in own:
            staying = [each for each in own if each != party]
            for players, offer in offers:
                if players == sizes[party]:
                    yield (*staying, *offer), (party, *[each for each in other if each not in offer])


def _against_the_rest(team: Team, parties: int) -> Teams:
    return team, tuple(party for party in range(parties) if party not in team)
