"""Americano: everyone partners everyone, as far as the evening allows. Results play no part in the draw.

With 4n or 4n + 1 players who all stay, and n courts, the rounds follow a fixed design. Otherwise each is the cheapest
matching of partners, and then of opponents. A round depends only on those before it, so none is stored ahead.
"""

from collections.abc import Iterator, Sequence
from itertools import combinations, product
from math import comb
from random import Random

from league.tournaments.rules.formats.club_night import ON_A_COURT, ClubNight, Evening
from league.tournaments.rules.formats.field import Doubles, Pairing, Round, match_cheaply
from ratings.translation import gettext as _

# The first rounds of cyclic whist tournaments, by number of players. Each four are two partners and their opponents.
# Moving everyone one seat round the ring gives the next round, until each has partnered every other once and opposed
# them twice. With 4n players the highest seat is off the ring and stays put, and with 4n + 1 seat 0 rests.
WHIST = {
    4: "0 1 2 3",
    5: "2 3 4 1",
    8: "5 1 2 0  4 3 6 7",
    12: "10 4 2 3  8 6 9 1  11 5 7 0",
    13: "7 2 4 1  6 8 12 3  9 10 11 5",
    16: "7 5 13 10  3 12 4 8  15 14 1 0  11 6 9 2",
    17: "2 12 11 6  8 4 1 9  7 5 3 14  15 16 10 13",
    20: "5 11 13 2  0 18 8 12  9 6 4 19  1 15 16 14  7 17 3 10",
    21: "15 7 11 18  10 9 3 8  1 4 20 16  2 13 5 14  12 6 19 17",
    24: "20 22 21 7  9 8 14 2  1 4 13 17  19 11 16 0  10 15 6 12  3 23 18 5",
    25: "23 24 3 6  8 20 18 22  1 17 7 13  10 5 2 19  21 11 12 14  4 15 9 16",
    28: "19 11 21 25  18 20 2 9  15 24 16 3  1 23 27 4  14 13 10 26  22 7 17 0  12 6 5 8",
    29: "10 12 3 19  14 25 20 24  16 8 22 27  2 1 28 6  18 9 17 5  13 23 11 26  15 21 7 4",
    32: "8 14 2 22  12 28 31 18  13 16 9 17  6 4 3 24  1 25 27 10  26 21 5 23  0 30 7 19  15 11 29 20",
    36: "12 22 13 35  1 34 31 8  0 6 14 5  17 18 32 11  30 10 20 28  23 19 7 4  25 9 3 21  27 16 29 24  15 2 26 33",
}
MOST_PLANS = 40
# How many possible partnerships may be weighed in looking ahead, which keeps a draw to a fraction of a second.
EFFORT = 30_000


class Americano(ClubNight):
    name = "americano"

    @staticmethod
    def title() -> str:
        return _("Americano")

    def describe(self) -> Iterator[str]:
        yield from super().describe()
        yield _("The draw gives you a new partner whenever it can, and spreads your opponents evenly.")

    def match_up(self, here: Sequence[int], courts: int, evening: Evening) -> list[Doubles]:
        players, earlier = sorted(here, key=evening.field.index), evening.rounds
        if len(players) - ON_A_COURT * courts > 1 or not _follows_design(players, earlier):
            return [*_plan_ahead(players, courts, evening, len(earlier)).doubles]
        pairs = _designed_pairs(players, len(earlier))
        doubles = list(zip(pairs[::2], pairs[1::2], strict=True)) if len(players) in WHIST else _oppose(pairs, evening)
        # Or else the player who stays put would spend the evening on one court.
        turn = len(earlier) % courts
        return doubles[turn:] + doubles[:turn]


def _designed_pairs(players: Sequence[int], number: int) -> list[Pairing]:
    """The partners in a round, counting from 0. Without a whist design, they face each other across the ring."""
    size = len(players)
    ring = size - 1 + size % 2
    across = [seat for step in range(1, ring // 2 + 1) for seat in (step, ring - step)] + [0, ring] * (ring < size)
    seats = map(int, WHIST[size].split()) if size in WHIST else across
    seated = [players[seat if seat == ring else (seat + number) % ring] for seat in seats]
    return list(zip(seated[::2], seated[1::2], strict=True))


def _follows_design(players: Sequence[int], earlier: Sequence[Round]) -> bool:
    """Whether these players had their designed partners so far, and no other. A match may have been called off."""
    return all(
        {frozenset(pair) for sides in each.doubles for pair in sides}
        <= set(map(frozenset, _designed_pairs(players, number)))
        and len(each.resting) == len(players) % 2
        and set(each.resting) <= {players[number % len(players)]}
        for number, each in enumerate(earlier)
    )


def _plan_ahead(players: Sequence[int], courts: int, evening: Evening, number: int) -> Round:
    """The first round of the best of several plans for the rest of the evening.

    The best round for now can leave a later one with only repeats. A plan's luck depends on nothing but its own number
    and the round's, so the plan that is chosen now is still on offer for the next round.
    """
    unmet = sum(not evening.partnered[pair] for pair in combinations(players, 2))
    rounds = max(1, unmet // (2 * courts))
    plans = min(MOST_PLANS, EFFORT // (rounds * comb(2 * len(players) - ON_A_COURT * courts, 2)))
    if plans < 2:
        return _next_round(players, courts, evening, Random(number))

    def play_out(plan: int) -> tuple[tuple[int, ...], Round]:
        ahead, drawn, repeats = evening.copy(), [], []
        for step in range(rounds):
            drawn.append(_next_round(players, courts, ahead, Random(f"{plan} {number + step}")))
            repeats.append(sum(ahead.partnered[pair] for sides in drawn[-1].doubles for pair in sides))
            ahead.add(drawn[-1])
        # Repeats are compared round by round, because the evening may end at any time.
        return (*repeats, sum(times**2 for times in ahead.opposed.values())), drawn[0]

    return min(map(play_out, range(plans)), key=lambda outcome: outcome[0])[1]


def _next_round(players: Sequence[int], courts: int, evening: Evening, luck: Random) -> Round:
    """Each spare rest is one more place in the matching, so that who rests is chosen to suit the partners."""
    certain, candidates, spare = evening.due_to_rest(players, courts)
    free = [who for who in players if who not in certain]
    luck.shuffle(free)
    costs = {
        (one, other): (evening.partnered[free[one], free[other]], 0) for one, other in combinations(range(len(free)), 2)
    }
    # If half of them rest and nobody may rest twice running, the two halves never mix.
    few_rest = len(players) < 2 * ON_A_COURT * courts
    for place, rest in product(map(free.index, candidates), range(len(free), len(free) + spare)):
        costs[place, rest] = 0, few_rest and free[place] not in evening.just_played
    matched = match_cheaply(costs, len(free) + spare)
    pairs = [(free[one], free[other]) for one, other in matched if other < len(free)]
    return Round([], doubles=_oppose(pairs, evening), resting=[*set(players).difference(*pairs)])


def _oppose(pairs: Sequence[Pairing], evening: Evening) -> list[Doubles]:
    costs: dict[Pairing, tuple[int, ...]] = {
        (one, other): (sum(evening.opposed[rivals] ** 2 for rivals in product(pairs[one], pairs[other])),)
        for one, other in combinations(range(len(pairs)), 2)
    }
    return [(pairs[one], pairs[other]) for one, other in match_cheaply(costs, len(pairs))]
