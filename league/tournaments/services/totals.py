"""Keeping a championship's totals in step with its final matches. All of it needs the lock."""

from collections.abc import Sequence

from league.core.models import Competition, Event, Match
from league.infra.batches import batches
from league.infra.db import writes
from league.tournaments.models import Total
from league.tournaments.queries.results import BareOutcomes, recounted_totals, results_in, stored_totals
from league.tournaments.rules.tables import Totals
from ratings.events import players_of

# Few enough that their players fit into one query.
MATCHES_AT_ONCE = 2000


def take_out(competition: Competition, ids: Sequence[int]) -> None:
    """Call before stored events change or go."""
    _add(competition, ids, -1)


def put_in(competition: Competition, ids: Sequence[int]) -> None:
    """Call once events have been stored or changed."""
    _add(competition, ids, 1)


def recount(competition: Competition) -> None:
    if competition.mode == Competition.Mode.CHAMPIONSHIP:
        competition.totals.all().delete()
        _insert(competition, recounted_totals(competition))


def _add(competition: Competition, ids: Sequence[int], times: int) -> None:
    if competition.mode != Competition.Mode.CHAMPIONSHIP:
        return
    outcomes = BareOutcomes()
    for batch in batches(ids, MATCHES_AT_ONCE):
        # Told the competition, SQLite would walk its history rather than look up the ids.
        if results := list(results_in(Match.objects.filter(pk__in=batch, status=Event.Status.FINAL), outcomes)):
            players = {pk for result in results for pk in players_of(result.sides)}
            totals = stored_totals(competition, outcomes, players).add(results, times)
            competition.totals.filter(player__in=players).delete()
            _insert(competition, totals)


def _insert(competition: Competition, totals: Totals) -> None:
    rows = [(competition.pk, player, outcome.id, *counts) for player, outcome, counts in totals]
    writes.insert(Total, ("competition", "player", "outcome", *Total.COUNTS), rows)
