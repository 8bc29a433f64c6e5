"""Invented competitors, and results that follow from their hidden skill."""

from collections.abc import Iterator, Sequence
from datetime import date, datetime, timedelta
from random import Random

from django.utils import timezone

from league.core.models import Player
from league.core.queries.calendar import start_of
from league.core.rules.names import name_key
from league.core.services.players import find_or_create_players
from ratings.events import Details, Side, places_from_scores
from ratings.systems.base import expected_score

PEOPLE = (
    "Amara Okafor", "Ben Whitlock", "Chloé Marchand", "Dev Raman", "Elin Sjöberg", "Farid Haddad", "Grace Liu",
    "Hugo Almeida", "Ines Kovač", "Jonah Price", "Keiko Mori", "Luca Ferri", "Maya Goldin", "Niall Brennan",
    "Olga Petrenko", "Pablo Ruiz", "Quinn Avery", "Rosa Duarte", "Sam Oyelaran", "Tess Hartley", "Umar Siddiqui",
    "Vera Novak", "Will Tanaka", "Yasmin Aziz",
)  # fmt: skip
VISITOR = "Grace Liu"
"""Whoever tries the demo as a player is her. She takes part in every scene."""
GAMERS = (
    "Nightjar", "pixelmoth", "Kestrel", "0xCAFE", "Bramble", "lagspike", "Juniper", "Halcyon", "mossy", "Vesper",
    "Tundra", "quietfox", "Ember",
)  # fmt: skip


class Cast:
    """Anyone who is not in it plays with average skill."""

    def __init__(self, names: Sequence[str], random: Random, *, teams: bool = False) -> None:
        found = find_or_create_players(names, teams=teams)
        self.players: list[Player] = [found[name_key(name)] for name in names]
        self.random = random
        self.skill = {player.pk: random.gauss(0, 150) for player in self.players}
        self.keenness = {player.pk: random.uniform(0.4, 2) for player in self.players}

    def pick(self, count: int) -> list[int]:
        return sorted(self.skill, key=lambda pk: self.random.expovariate(self.keenness[pk]))[:count]

    def play(self, a: Sequence[int], b: Sequence[int], target: int) -> list[Side]:
        """Rallies until one side has `target` points."""
        # A small edge in each rally adds up to a large one over a game.
        own, other = (sum(self.skill.get(pk, 0) for pk in side) / len(side) for side in (a, b))
        edge = expected_score(own, other, 450 * target**0.5)
        scores = [0, 0]
        while max(scores) < target:
            scores[self.random.random() > edge] += 1
        return list(map(Side, (tuple(a), tuple(b)), places_from_scores(scores), scores))

    def play_tennis(self, a: Sequence[int], b: Sequence[int]) -> list[Side]:
        """The best of three sets."""
        sets: list[tuple[int, int]] = []
        while max(won := [sum(each[side] == 6 for each in sets) for side in (0, 1)]) < 2:
            first, second = (int(side.score or 0) for side in self.play(a, b, 6))
            sets.append((6, min(second, 4)) if first > second else (min(first, 4), 6))
        details = [Details(games) for games in zip(*sets, strict=True)]
        return list(map(Side, (tuple(a), tuple(b)), places_from_scores(won), won, details))

    def play_chess(self, white: Sequence[int], black: Sequence[int]) -> list[Side]:
        if self.random.random() < 0.2:
            return [Side(tuple(each), 1, 0.5) for each in (white, black)]
        return self.play(white, black, 1)

    def times(self, first: date, last: date, per_day: int) -> Iterator[datetime]:
        for offset in range((last - first).days + 1):
            day = start_of(first + timedelta(days=offset))
            for minute in sorted(self.random.sample(range(11 * 60, 19 * 60), self.random.randint(0, 2 * per_day))):
                if (moment := day + timedelta(minutes=minute)) < timezone.now():
                    yield moment
