"""Swiss pairing, as the cheapest perfect matching of the field.

In falling order of importance, a round has: the fewest repeated pairings; the bye with someone who has had fewest byes
and wins by forfeit, and then with the lowest of them; opponents close on points; few pairs who are both due a home
match, or both an away one; and the top half of those on equal points facing the bottom half, in order.

A large field is first matched among likely opponents alone. That round stands only if it has no repeat and the best
possible bye, so those two promises hold at any size.
"""

from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from itertools import combinations

from league.tournaments.rules.fixtures import FixtureFormat
from league.tournaments.rules.formats.field import Group, Pairing, Round, check_field, match_cheaply, rounds_to_halve
from league.tournaments.rules.tables import Row
from ratings.translation import gettext as _

# Up to this size, weighing every pair takes no time.
SMALL_FIELD = 128
# How many places a likely opponent is from an entrant, or from their natural opponent.
REACH = 16


class Swiss(FixtureFormat):
    name = "swiss"
    own_settings = ("swiss_rounds", "bye_points")
    is_drawn_by_round = True

    @staticmethod
    def title() -> str:
        return _("Swiss")

    def describe(self) -> Iterator[str]:
        yield _("Each round pairs entrants on similar points. Nobody meets twice while that can be avoided.")
        yield _("With an odd number, the lowest entrant who has had no bye or win by forfeit gets a bye.")
        if self.settings.swiss_rounds:
            yield _("Rounds to be played: %(count)s.") % {"count": self.settings.swiss_rounds}

    def count_rounds(self, size: int) -> int:
        return self.settings.swiss_rounds or rounds_to_halve(size)

    def draw(self, field: Sequence[int], table: Sequence[Row], earlier: Sequence[Round]) -> list[Group]:
        return [Group(field, [pair_swiss_round(table, earlier)])]


def pair_swiss_round(table: Sequence[Row], earlier: Sequence[Round]) -> Round:
    """The next round, top board first, without those who withdrew. For round 1, pass the table of no results."""
    rows = [row for row in table if not row.withdrawn]
    check_field([row.entrant for row in rows])
    field = _Field(rows, earlier)
    pairings = [field.choose_home(pair, board + len(earlier)) for board, pair in enumerate(field.match())]
    idle = set(field.entrants).difference(*pairings)
    return Round(pairings, min(idle, default=None), [each for each in pairings if field.met[frozenset(each)]])


class _Field:
    """Entrants are known here by their position in the table, and a pair has the higher one first."""

    def __init__(self, rows: Sequence[Row], earlier: Sequence[Round]) -> None:
        self.entrants = [row.entrant for row in rows]
        # Gaps are counted in distinct totals, which keeps the costs small whatever a win is worth.
        totals = {points: step for step, points in enumerate(sorted({row.points for row in rows}))}
        self.points = [totals[row.points] for row in rows]
        self.peers = Counter(self.points)
        self.unplayed_wins = Counter(who for each in earlier for who in (each.idle, *each.won_by_forfeit))
        self.met: Counter[frozenset[int]] = Counter()
        self.home_excess: Counter[int] = Counter()
        self.last_at_home: dict[int, bool] = {}
        for home, away in (pairing for each in earlier for pairing in each.pairings):
            self.met[frozenset((home, away))] += 1
            self.home_excess.update({home: 1, away: -1})
            self.last_at_home |= {home: True, away: False}

    def bye_cost(self, position: int) -> int:
        return (self.unplayed_wins[self.entrants[position]] + 1) * len(self.entrants) - position

    def times_met(self, high: int, low: int) -> int:
        return self.met[frozenset((self.entrants[high], self.entrants[low]))]

    def pair_cost(self, high: int, low: int) -> tuple[int, ...]:
        gap = self.points[high] - self.points[low]
        clash = min(4, max(0, self.home_excess[self.entrants[high]] * self.home_excess[self.entrants[low]]))
        natural_distance = 1 if gap else self.peers[self.points[high]] // 2
        return self.times_met(high, low), 0, gap**2, clash, (low - high - natural_distance) ** 2

    def match(self) -> list[Pairing]:
        size, reach = len(self.entrants), REACH
        while size > SMALL_FIELD and reach < size // 2:
            if self.is_flawless(pairs := self.match_among(self.likely_pairs(reach))):
                return pairs
            reach *= 4
        return self.match_among(combinations(range(size), 2))

    def likely_pairs(self, reach: int) -> Iterator[Pairing]:
        for high, points in enumerate(self.points):
            for middle in high, high + self.peers[points] // 2:
                lows = range(max(high + 1, middle - reach), min(len(self.points), middle + reach + 1))
                yield from ((high, low) for low in lows)

    def is_flawless(self, pairs: Sequence[Pairing]) -> bool:
        positions = range(len(self.entrants))
        due_the_bye = {min(positions, key=self.bye_cost)} if len(positions) % 2 else set()
        return set(positions).difference(*pairs) == due_the_bye and not any(self.times_met(*pair) for pair in pairs)

    def match_among(self, offered: Iterable[Pairing]) -> list[Pairing]:
        """In an odd field, one entrant is matched with the bye, which stands just below the table."""
        bye = len(self.entrants)
        costs = {pair: self.pair_cost(*pair) for pair in offered}
        if bye % 2:
            costs |= {(position, bye): (0, self.bye_cost(position), 0, 0, 0) for position in range(bye)}
        return [pair for pair in match_cheaply(costs, bye + 1) if bye not in pair]

    def choose_home(self, pair: Pairing, turn: int) -> Pairing:
        """Whoever has had fewer home matches, or else was away last. Failing that, boards take turns."""
        both = [self.entrants[position] for position in (pair[::-1] if turn % 2 else pair)]
        home, away = sorted(both, key=lambda who: (self.home_excess[who], self.last_at_home.get(who, False)))
        return home, away
