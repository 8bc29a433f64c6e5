"""Everyone plays everyone in their group."""

from collections.abc import Collection, Iterator, Mapping, Sequence
from itertools import count
from math import comb

from league.tournaments.rules.fixtures import FixtureFormat
from league.tournaments.rules.formats.field import Group, Pairing, Round, check_field
from league.tournaments.rules.tables import LeagueSettings, Row
from ratings.errors import Refused
from ratings.translation import gettext as _
from ratings.translation import grouped, ngettext

# Enough for 200 entrants to meet once. A larger draw is a slip, and would take minutes to publish.
MAX_FIXTURES = 20_000


class RoundRobin(FixtureFormat):
    name = "round_robin"
    own_settings = ("legs", "groups")

    @staticmethod
    def title() -> str:
        return _("Round robin")

    def describe(self) -> Iterator[str]:
        groups, legs = self.settings.groups, self.settings.legs
        if groups > 1:
            yield _("The entrants are split into %(count)s groups, each with its own table.") % {"count": groups}
        yield ngettext(
            "Everyone in a table meets everyone else in it once.",
            "Everyone in a table meets everyone else in it %(count)s times, at home and away in turn.",
            legs,
        ) % {"count": legs}

    def count_rounds(self, size: int) -> int:
        return self.settings.legs * (size if size % 2 else size - 1)

    def draw(self, field: Sequence[int], table: Sequence[Row], earlier: Sequence[Round]) -> list[Group]:
        return draw_round_robin(field, self.settings)


def draw_round_robin(field: Sequence[int], settings: LeagueSettings) -> list[Group]:
    check_field(field)
    if len(field) < 2 * settings.groups:
        message = _("%(groups)s groups need at least %(least)s entrants, not %(count)s.")
        raise Refused(message % {"groups": settings.groups, "least": 2 * settings.groups, "count": len(field)})
    groups = _deal(field, settings.groups)
    check_size(settings.legs * sum(comb(len(group), 2) for group in groups))
    return [Group(group, schedule_group(group, settings.legs)) for group in groups]


def check_size(fixtures: int) -> None:
    if fixtures > MAX_FIXTURES:
        message = _("That makes %(count)s fixtures, and the most is %(limit)s. Use more groups, fewer legs or Swiss.")
        raise Refused(message % {"count": grouped(fixtures), "limit": grouped(MAX_FIXTURES)})


def fit_in(
    newcomer: int, opponents: Collection[int], busy: Mapping[int, Collection[int]], legs: int
) -> Iterator[tuple[int, Pairing]]:
    """A late entrant's fixtures, each in the first round in which both are free. `busy` has each entrant's rounds."""
    taken: set[int] = set()
    for leg in range(legs):
        for turn, opponent in enumerate(opponents, leg):
            number = next(each for each in count(1) if each not in taken and each not in busy.get(opponent, ()))
            taken.add(number)
            yield number, (newcomer, opponent) if turn % 2 else (opponent, newcomer)


def schedule_group(entrants: Sequence[int], legs: int) -> list[Round]:
    """One group's rounds, leg after leg. Each leg swaps home and away."""
    check_field(entrants)
    first = _first_leg(entrants)
    second = [Round([(away, home) for home, away in each.pairings], each.idle) for each in first]
    return [each for leg in range(legs) for each in (second if leg % 2 else first)]


def _deal(field: Sequence[int], count: int) -> list[list[int]]:
    """Deal the seeds to the groups back and forth, so that the groups are of similar strength."""
    groups: list[list[int]] = [[] for _group in range(count)]
    for index, entrant in enumerate(field):
        lap, step = divmod(index, count)
        groups[-1 - step if lap % 2 else step].append(entrant)
    return groups


def _first_leg(entrants: Sequence[int]) -> list[Round]:
    """The circle method. Each entrant on the ring takes a turn to meet the one at the hub or, with none, to rest."""
    hub, ring = (None, entrants) if len(entrants) % 2 else (entrants[0], entrants[:0:-1])
    size = len(ring)
    rounds = []
    for turn, entrant in enumerate(ring):
        pairings = []
        if hub is not None:
            # De Werra's swap in the last three rounds: nobody is then at home three times running across two legs.
            swapped = size > 3 and turn >= size - 3
            pairings.append((hub, entrant) if (turn % 2 == 0) == swapped else (entrant, hub))
        for step in range(1, size // 2 + 1):
            ahead, behind = ring[(turn + step) % size], ring[turn - step]
            pairings.append((ahead, behind) if step % 2 else (behind, ahead))
        rounds.append(Round(pairings, entrant if hub is None else None))
    return rounds
