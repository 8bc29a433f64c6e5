"""What the home page says of a competition."""

from collections import Counter
from datetime import timedelta
from math import inf
from typing import NamedTuple

from django.utils import timezone

from league.core.models import Competition, Player
from league.core.queries.calendar import start_of
from league.core.queries.results import Listed, latest_results
from league.core.queries.rows import Row
from league.core.queries.standings import Standings, standings_of
from ratings.state import Cause

LEADERS = 3
RESULTS = 8
MOVERS = 6
MOVERS_WINDOW = 500
"""In a busier week than this, only the latest events are added up."""


class Mover(NamedTuple):
    player: Player
    competition: Competition
    points: int
    whole_week: bool


class Digest(NamedTuple):
    competition: Competition
    leaders: list[Row]
    results: list[Listed]
    movers: list[Mover]


def digest(competition: Competition) -> Digest:
    leaders = _leaders(competition) if competition.match_count or not competition.ruleset.has_figure else []
    if not competition.is_open:
        return Digest(competition, leaders, [], [])
    return Digest(competition, leaders, latest_results(competition, RESULTS), _movers(competition))


def _leaders(competition: Competition) -> list[Row]:
    if competition.is_rated:
        return Standings(competition).top(LEADERS)
    # In groups, the leaders are those at the top of each.
    return sorted(standings_of(competition), key=lambda row: row.rank or inf)[:LEADERS]


def _movers(competition: Competition) -> list[Mover]:
    """Those who gained most by playing, today and in the six days before."""
    week = competition.events.filter(at__gte=start_of(timezone.localdate() - timedelta(days=6)), status="final")
    ledger = list(week.order_by("-at", "-pk").values_list("ledger__entries", flat=True)[: MOVERS_WINDOW + 1])
    gains: Counter[int] = Counter()
    for entries in filter(None, ledger[:MOVERS_WINDOW]):
        for entry in entries:
            if entry.cause == Cause.MATCH:
                gains[entry.player] += entry.change
    best = dict((+gains).most_common(MOVERS))
    players = Player.objects.in_bulk(best)
    return [Mover(player, competition, best[pk], len(ledger) <= MOVERS_WINDOW) for pk, player in players.items()]
