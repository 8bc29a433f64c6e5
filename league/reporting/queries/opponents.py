"""Whom the reporting form offers, and how it would divide them."""

from collections.abc import Callable, Collection, Sequence
from math import inf
from statistics import multimode
from typing import Any, NamedTuple

from django.db.models import QuerySet
from django.utils import timezone

from league.core.models import Competition, Event, Match, Player
from league.core.queries.calendar import day_of
from league.core.queries.results import PLAYED, history_of
from league.core.queries.roster import plain_search, players_by_id, suggested_players
from league.core.queries.states import lineup_at
from league.infra.db.prepared import prepared
from league.queues.rules.splits import Splitter
from ratings.events import DRAW, Side, players_of

LATEST_MATCHES = 30
MOST_OFFERED = 10
ENOUGH_FOR_A_HABIT = 5


class Recent(NamedTuple):
    """The sides of the latest matches, newest first."""

    own: list[Sequence[Side]]
    anyones: list[Sequence[Side]]

    def players(self) -> list[Player]:
        """The most recent first."""
        ids = list(dict.fromkeys(pk for sides in self.own + self.anyones for pk in players_of(sides)))
        found = players_by_id(ids)
        return [found[pk] for pk in ids if pk in found]

    @property
    def side_size(self) -> int:
        """The most common recent side size.

        A doubles ladder starts with doubles, and one odd evening changes nothing.
        """
        matches = self.own if len(self.own) >= ENOUGH_FOR_A_HABIT else self.anyones
        return min(multimode(len(side.players) for sides in matches for side in sides), default=1)


def recent_matches(competition: Competition, player: Player | None) -> Recent:
    return Recent(_own_sides(competition, player.pk) if player else [], _latest_sides(competition.pk))


@prepared
def _latest_sides(competition: int) -> QuerySet[Match, Any]:
    played = Match.objects.filter(competition=competition, status__in=PLAYED).order_by("-at", "-pk")
    return played.values_list("sides", flat=True)[:LATEST_MATCHES]


@prepared
def _own_sides(competition: Competition, player: int) -> QuerySet[Any, Any]:
    own = history_of(player, competition).filter(event__kind=Event.Kind.MATCH, event__status__in=PLAYED)
    return own.values_list("event__sides", flat=True)[:LATEST_MATCHES]


def offered_players(
    competition: Competition,
    known: Callable[[], QuerySet[Player]],
    lately: Sequence[Player],
    taken: Collection[int],
    typed: str,
) -> list[Player]:
    """Recent opponents and partners, then others who played lately, then the roster; or those who match `typed`."""
    key = plain_search(typed)
    offered = [each for each in lately if not (each.retired or each.pk in taken) and key in each.plain_key]
    if len(offered) < MOST_OFFERED:
        others = known().filter(retired=False).exclude(pk__in=[*taken, *(player.pk for player in offered)])
        offered += suggested_players(others, competition, typed)
    return offered[:MOST_OFFERED]


def fairest_teams(competition: Competition, players: Sequence[Player]) -> list[list[Player]]:
    """An even number of players, in the two teams whose chances are closest.

    The first player stays first, unless home advantage is better given to the other team.
    """
    now, engine = timezone.now(), competition.ruleset.engine
    stored, day = lineup_at(competition, [player.pk for player in players], now).states, day_of(now)
    states = [stored[player.pk] for player in players]
    ratings = [engine.rating_on(day, state) for state in states]

    def imbalance(teams: list[list[int]]) -> float:
        first, second = ([states[index] for index in team] for team in teams)
        expected: float = engine.chances(first, second, day=day, home=1).expected
        return round(abs(expected - DRAW), 9)

    # The closest ratings come first. They give the closest chances too, unless the first team has home advantage.
    splits = Splitter([[rating] for rating in ratings], ratings).near_best(inf)
    teams = [sorted(map(sorted, split.teams)) for split in splits]
    turns = (1, -1) if competition.ruleset.scoring.first_side else (1,)
    fairest = min((each[::turn] for each in teams for turn in turns), key=imbalance)
    return [[players[index] for index in team] for team in fairest]
