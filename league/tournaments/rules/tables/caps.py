"""Limits on free play, which stop a table from rewarding whoever plays most or finds the easiest opponent."""

from collections import Counter
from collections.abc import Iterable, Iterator, Mapping, Sequence
from itertools import combinations, product

from league.tournaments.rules.fixtures import FreePlay
from league.tournaments.rules.tables.settings import LeagueSettings
from ratings.errors import Refused
from ratings.events import Side
from ratings.translation import ngettext


class Caps:
    """How much of each cap has been used."""

    def __init__(self, settings: LeagueSettings, names: Mapping[int, str]) -> None:
        is_free = isinstance(settings.format, FreePlay)
        self.limits = {name: cap for name in FreePlay.own_settings if is_free and (cap := getattr(settings, name))}
        self.names = names
        self._used: Counter[tuple[str, tuple[int, ...]]] = Counter()

    def count(self, matches: Iterable[Sequence[Side]]) -> None:
        """Count matches that are stored already, without checking the limits."""
        self._used.update(use for sides in matches for use in _uses(sides))

    def add(self, sides: Sequence[Side]) -> None:
        """Count one more, or refuse it."""
        if not self.limits:
            return
        for name, players in _uses(sides):
            if name in self.limits and (count := self._used[name, players]) >= self.limits[name]:
                names = {"one": self.names[players[0]], "other": self.names[players[-1]]}
                raise Refused(_refusal(name, count) % {**names, "count": count})
        self.count([sides])


def _refusal(cap: str, count: int) -> str:
    if cap == "max_matches":
        return ngettext(
            "%(one)s has already played %(count)s match, the most allowed.",
            "%(one)s has already played %(count)s matches, the most allowed.",
            count,
        )
    if cap == "max_with_partner":
        return ngettext(
            "%(one)s and %(other)s have already played %(count)s match together, the most allowed.",
            "%(one)s and %(other)s have already played %(count)s matches together, the most allowed.",
            count,
        )
    return ngettext(
        "%(one)s and %(other)s have already played %(count)s match against each other, the most allowed.",
        "%(one)s and %(other)s have already played %(count)s matches against each other, the most allowed.",
        count,
    )


def _uses(sides: Sequence[Side]) -> Iterator[tuple[str, tuple[int, ...]]]:
    for side in sides:
        yield from (("max_matches", (player,)) for player in side.players)
        yield from (("max_with_partner", pair) for pair in combinations(sorted(side.players), 2))
    for one, other in combinations(sides, 2):
        yield from (("max_against_opponent", tuple(sorted(pair))) for pair in product(one.players, other.players))
