"""What the home page says of a competition."""

from collections import Counter, defaultdict
from collections.abc import Sequence
from datetime import datetime, timedelta
from math import inf
from typing import Any, NamedTuple

from django.db.models import QuerySet
from django.utils import timezone

from league.core.models import Competition, Event, Player
from league.core.queries.calendar import start_of
from league.core.queries.links import NO_SOURCES
from league.core.queries.results import Listed, latest_events, listed_across
from league.core.queries.roster import players_by_id
from league.core.queries.rows import Row
from league.core.queries.standings import leaders_of, reading_tables, standings_of
from league.infra.db.prepared import prepared
from ratings.state import Cause, Entry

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


def digests(competitions: Sequence[Competition]) -> list[Digest]:
    """It takes as many queries for ten as for one, unless a league's tie-break has to look at matches."""
    running = [each for each in competitions if each.is_open]
    leaders, results, movers = _leaders(competitions), _results(running), _movers(running)
    return [Digest(each, leaders[each], results[each], movers[each]) for each in competitions]


def _leaders(competitions: Sequence[Competition]) -> dict[Competition, list[Row]]:
    begun = [each for each in competitions if each.match_count or not each.ruleset.has_figure]
    ladders, others = [each for each in begun if each.is_rated], [each for each in begun if not each.is_rated]
    found = defaultdict(list, zip(ladders, leaders_of(ladders, LEADERS), strict=True))
    with reading_tables(others):
        for competition in others:
            # In groups, the leaders are those at the top of each.
            found[competition] = sorted(standings_of(competition), key=lambda row: row.rank or inf)[:LEADERS]
    return found


def _results(competitions: Sequence[Competition]) -> dict[Competition, list[Listed]]:
    events, found = [], defaultdict(list)
    for competition, latest in zip(competitions, _latest.each((each,) for each in competitions), strict=True):
        for event in latest:
            event.competition = competition
        events += latest
    for result in listed_across(events):
        found[result.competition].append(result)
    return found


@prepared
def _latest(competition: Competition) -> QuerySet[Event]:
    return latest_events(competition, NO_SOURCES).select_related("ledger")[:RESULTS]


def _movers(competitions: Sequence[Competition]) -> dict[Competition, list[Mover]]:
    """Those who gained most by playing, today and in the six days before."""
    ladders, since = (
        [each for each in competitions if each.is_rated],
        start_of(timezone.localdate() - timedelta(days=6)),
    )
    weeks = dict(zip(ladders, _ledger_since.each((each.pk, since) for each in ladders), strict=True))
    best = {ladder: _best_gains(ledger[:MOVERS_WINDOW]) for ladder, ledger in weeks.items()}
    found = defaultdict(list)
    for pk, player in sorted(players_by_id(pk for gains in best.values() for pk in gains).items()):
        for ladder in ladders:
            if pk in best[ladder]:
                found[ladder].append(Mover(player, ladder, best[ladder][pk], len(weeks[ladder]) <= MOVERS_WINDOW))
    return found


@prepared
def _ledger_since(competition: int, since: datetime) -> QuerySet[Event, Any]:
    week = Event.objects.filter(competition=competition, at__gte=since, status=Event.Status.FINAL)
    return week.order_by("-at", "-pk").values_list("ledger__entries", flat=True)[: MOVERS_WINDOW + 1]


def _best_gains(ledger: Sequence[Sequence[Entry] | None]) -> dict[int, int]:
    gains: Counter[int] = Counter()
    for entries in filter(None, ledger):
        for entry in entries:
            if entry.cause == Cause.MATCH:
                gains[entry.player] += entry.change
    return dict((+gains).most_common(MOVERS))
