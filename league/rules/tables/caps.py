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


def check_caps(
    sides: Sequence[Side], others: Iterable[Sequence[Side]], settings: ChampionshipSettings, names: Mapping[int, str]
) -> None:
    """Refuse a match that goes over a cap. `others` need hold only the other matches of the players in `sides`."""
    caps = {name: cap for name in REFUSALS if (cap := getattr(settings, name))}
    if settings.fixtures != "free_play" or not caps:
        return
    used = Counter(use for match in others for use in _uses(match))
    for name, players in _uses(sides):
        if name in caps and (count := used[name, players]) >= caps[name]:
            matches = "1 match" if count == 1 else f"{count} matches"
            raise Refused(REFUSALS[name].format(*(names[player] for player in players), matches=matches))


def _uses(sides: Sequence[Side]) -> Iterator[tuple[str, tuple[int, ...]]]:
    for side in sides:
        yield from (("max_matches", (player,)) for player in side.players)
        yield from (("max_with_partner", pair) for pair in combinations(sorted(side.players), 2))
    for one, other in combinations(sides, 2):
        yield from (("max_against_opponent", tuple(sorted(pair))) for pair in product(one.players, other.players))
