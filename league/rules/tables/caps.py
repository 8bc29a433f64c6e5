"""Limits on free play, which stop a table from rewarding whoever plays most or finds the easiest opponent."""

from collections import Counter
from collections.abc import Iterable, Iterator, Mapping, Sequence
from itertools import combinations, product

from league.rules.tables.settings import ChampionshipSettings
from ratings.errors import Refused
from ratings.events import Side

REFUSALS = {
    "max_matches": "{0} has already played {matches}, the most allowed.",
    "max_with_partner": "{0} and {1} have already played {matches} together, the most allowed.",
    "max_against_opponent": "{0} and {1} have already played {matches} against each other, the most allowed.",
}


class Caps:
    """How much of each cap has been used."""

    def __init__(self, settings: ChampionshipSettings, names: Mapping[int, str]) -> None:
        is_free = settings.fixtures == "free_play"
        self.limits = {name: cap for name in REFUSALS if is_free and (cap := getattr(settings, name))}
        self.names = names
        self._used: Counter[tuple[str, tuple[int, ...]]] = Counter()

    def count(self, matches: Iterable[Sequence[Side]]) -> None:
        """Matches that stand already."""
        self._used.update(use for sides in matches for use in _uses(sides))

    def add(self, sides: Sequence[Side]) -> None:
        """Count one more, or refuse it."""
        if not self.limits:
            return
        for name, players in _uses(sides):
            if name in self.limits and (count := self._used[name, players]) >= self.limits[name]:
                matches = "1 match" if count == 1 else f"{count} matches"
                raise Refused(REFUSALS[name].format(*(self.names[player] for player in players), matches=matches))
        self.count([sides])


def _uses(sides: Sequence[Side]) -> Iterator[tuple[str, tuple[int, ...]]]:
    for side in sides:
        yield from (("max_matches", (player,)) for player in side.players)
        yield from (("max_with_partner", pair) for pair in combinations(sorted(side.players), 2))
    for one, other in combinations(sides, 2):
        yield from (("max_against_opponent", tuple(sorted(pair))) for pair in product(one.players, other.players))
