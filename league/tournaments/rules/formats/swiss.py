"""Swiss pairing, as the cheapest perfect matching of the field.

In falling order of importance, a round has: the fewest repeated pairings; the bye with someone who has had fewest byes
and wins by forfeit; the fewest entrants on one side too often; the bye with the lowest such entrant; opponents close on
points; few pairs who are due the same side; and the top half of those on equal points facing the bottom half, in order.
If the sport's sides do not matter, the lowest entrant gets the bye whatever that does to the sides.

A large field is first matched among likely opponents alone. That round stands only if it has no repeat, nobody on one
side too often and the best possible bye, so those three promises hold at any size.
"""

from collections import Counter, defaultdict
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
# How many times running someone may have one side, and how many more times than the other.
LONGEST_RUN = GREATEST_EXCESS = 2
HOME, AWAY = 1, -1


class Swiss(FixtureFormat):
    name = "swiss"
    own_settings = ("swiss_rounds", "bye_points")
    is_drawn_by_round = True
    has_byes = True

    @staticmethod
    def title() -> str:
        return _("Swiss")

    def describe(self) -> Iterator[str]:
        yield _("Each round pairs entrants on similar points. Nobody meets twice while that can be avoided.")
        yield _("If possible, nobody has the same side three times running, or three more times than the other side.")
        yield _("With an odd number, the lowest entrant who has had no bye or win by forfeit gets a bye.")
        if self.settings.swiss_rounds:
            yield _("Rounds to be played: %(count)s.") % {"count": self.settings.swiss_rounds}

    def count_rounds(self, size: int) -> int:
        return self.settings.swiss_rounds or rounds_to_halve(size)

    def draw(self, field: Sequence[int], table: Sequence[Row], earlier: Sequence[Round]) -> list[Group]:
        return [Group(field, [pair_swiss_round(table, earlier, sides_matter=self.sides_matter)])]


def pair_swiss_round(table: Sequence[Row], earlier: Sequence[Round], *, sides_matter: bool = False) -> Round:
    """The next round, top board first, without those who withdrew. For round 1, pass the table of no results."""
    rows = [row for row in table if not row.withdrawn]
    check_field([row.entrant for row in rows])
    field = _Field(rows, earlier, sides_matter=sides_matter)
    pairings = [field.choose_home(pair, board + len(earlier)) for board, pair in enumerate(field.match())]
    idle = set(field.entrants).difference(*pairings)
    return Round(pairings, min(idle, default=None), [each for each in pairings if field.met[frozenset(each)]])


def _is_too_often(sides: Sequence[int], side: int) -> bool:
    """Whether someone who has had these sides would have this one too often."""
    return side * sum(sides[-LONGEST_RUN:]) == LONGEST_RUN or side * sum(sides) >= GREATEST_EXCESS


class _Field:
    """Entrants are known here by their position in the table, and a pair has the higher one first."""

    def __init__(self, rows: Sequence[Row], earlier: Sequence[Round], *, sides_matter: bool) -> None:
        self.sides_matter = sides_matter
        self.entrants = [row.entrant for row in rows]
        # Gaps are counted in distinct totals, which keeps the costs small whatever a win is worth.
        totals = {points: step for step, points in enumerate(sorted({row.points for row in rows}))}
        self.points = [totals[row.points] for row in rows]
        self.peers = Counter(self.points)
        self.unplayed_wins = Counter(who for each in earlier for who in (each.idle, *each.won_by_forfeit))
        self.met: Counter[frozenset[int]] = Counter()
        sides: defaultdict[int, list[int]] = defaultdict(list)
        for each in earlier:
            self.met.update(map(frozenset, each.pairings))
            for home, away in set(each.pairings).difference(each.forfeited):
                sides[home].append(HOME)
                sides[away].append(AWAY)
        had = [sides[who] for who in self.entrants]
        self.not_home, self.not_away = ([_is_too_often(each, side) for each in had] for side in (HOME, AWAY))
        # Above zero, they are due to be away. Evening up the sides comes before taking them in turn.
        self.leaning = [3 * sum(each) + sum(each[-1:]) for each in had]

    def bye_cost(self, position: int) -> tuple[int, ...]:
        had, height = self.unplayed_wins[self.entrants[position]], len(self.entrants) - position
        before_sides, after_sides = (had, height) if self.sides_matter else (had * len(self.entrants) + height, 0)
        return 0, before_sides, 0, after_sides, 0, 0, 0

    def wrong_sides(self, home: int, away: int) -> int:
        return self.not_home[home] + self.not_away[away]

    def fewest_wrong_sides(self, high: int, low: int) -> int:
        return min(self.wrong_sides(high, low), self.wrong_sides(low, high))

    def times_met(self, high: int, low: int) -> int:
        return self.met[frozenset((self.entrants[high], self.entrants[low]))]

    def pair_cost(self, high: int, low: int) -> tuple[int, ...]:
        gap = self.points[high] - self.points[low]
        one, other = self.leaning[high], self.leaning[low]
        clash = min(4, abs(one), abs(other)) if one * other > 0 else 0
        natural_distance = 1 if gap else self.peers[self.points[high]] // 2
        wrong = self.fewest_wrong_sides(high, low)
        return self.times_met(high, low), 0, wrong, 0, gap**2, clash, (low - high - natural_distance) ** 2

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
        has_flaw = any(self.times_met(*pair) or self.fewest_wrong_sides(*pair) for pair in pairs)
        return set(positions).difference(*pairs) == due_the_bye and not has_flaw

    def match_among(self, offered: Iterable[Pairing]) -> list[Pairing]:
        """In an odd field, one entrant is matched with the bye, which stands just below the table."""
        bye = len(self.entrants)
        costs = {pair: self.pair_cost(*pair) for pair in offered}
        if bye % 2:
            costs |= {(position, bye): self.bye_cost(position) for position in range(bye)}
        return [pair for pair in match_cheaply(costs, bye + 1) if bye not in pair]

    def choose_home(self, pair: Pairing, turn: int) -> Pairing:
        """Whoever must be, has had fewer home matches, or else was away last. Failing that, boards take turns."""
        ways = (pair[::-1], pair) if turn % 2 else (pair, pair[::-1])
        home, away = min(ways, key=lambda way: (self.wrong_sides(*way), self.leaning[way[0]]))
        return self.entrants[home], self.entrants[away]
