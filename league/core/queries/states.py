"""Players' states at any point of the published ledger.

An entry holds the state before it, so a player's state at some point is that of their next entry, else their latest.
"""

from collections.abc import Collection, Iterable, Mapping
from datetime import datetime
from functools import reduce
from operator import or_
from typing import Any, NamedTuple

from django.db.models import OuterRef, QuerySet, Subquery, Value

from league.core import hooks
from league.core.models import Competition, Participant, Player, Standing, StartingRating
from league.core.queries.history import FIRST_UNSAVED_ID, decode_entries, decode_sides, decode_state, in_order, numbered
from league.infra.db.prepared import prepared
from league.infra.db.reads import raw_rows
from ratings.state import Entry, State, States

# With more players than this, it is quicker to read every state than to list the wanted ids.
MOST_NAMED_IN_A_QUERY = 1000


class Lineup(NamedTuple):
    players: dict[int, Player]
    states: States
    has_later_events: bool
    flagged: list[int]
    """Those whom the `flagged_players` hook picks."""


def starting_ratings(competition: Competition, players: Collection[int] | None = None) -> dict[int, int]:
    return dict(_by_player(competition.starting_ratings.all(), "rating", players))


def starts_after(competition: Competition, changes: Mapping[int, int | None]) -> dict[int, int]:
    """All starting ratings, with these changes. `None` takes one away."""
    merged = {**starting_ratings(competition), **changes}
    return {player: rating for player, rating in merged.items() if rating is not None}


def latest_states(competition: Competition, players: Collection[int] | None = None) -> dict[int, State]:
    return {player: decode_state(text) for player, text in _by_player(competition.standings.all(), "state", players)}


def current_states(competition: Competition, players: Collection[int]) -> States:
    """The published states of any number of players. Those who have yet to play are newcomers."""
    states = States(competition.ruleset.engine.base, starting_ratings(competition, players))
    states.update(latest_states(competition, players))
    return states


def lineup_at(competition: Competition, ids: Collection[int], moment: datetime, number: int | None = None) -> Lineup:
    """A few players and their states just before the event of that time and number, in one query."""
    players = _players_at(competition, ids, moment, number or FIRST_UNSAVED_ID)
    states = States(
        competition.ruleset.engine.base, {each.pk: each.start for each in players if each.start is not None}
    )
    for player in players:
        if state := _before(player.pk, player.next_entries) or player.latest:
            states[player.pk] = state
    flagged = [each.pk for each in players if each.flagged]
    return Lineup({each.pk: each for each in players}, states, any(each.next_entries for each in players), flagged)


@prepared
def _players_at(competition: Competition, ids: Collection[int], moment: datetime, number: int) -> QuerySet[Any]:
    mine = {"competition": competition, "player": OuterRef("pk")}
    flags: list[Any] = hooks.flagged_players(moment)
    return Player.objects.filter(pk__in=ids).annotate(
        next_entries=_next_entries(competition, "pk", moment, number),
        latest=Subquery(Standing.objects.filter(**mine).values("state")),
        start=Subquery(StartingRating.objects.filter(**mine).values("rating")),
        flagged=reduce(or_, flags) if flags else Value(False),
    )


def states_at(competition: Competition, moment: datetime) -> dict[int, State]:
    """Everyone's state after all that happened up to and including `moment`."""
    standings = competition.standings.annotate(
        next_entries=_next_entries(competition, "player", moment, FIRST_UNSAVED_ID)
    )
    return {
        player: _before(player, entries) or latest
        for player, latest, entries in standings.values_list("player_id", "state", "next_entries").iterator()
    }


def rewind(competition: Competition, since: datetime) -> tuple[dict[int, State], set[int]]:
    """The states at `since` of those with ledger entries from then on, and everyone whom those events name now.

    The two differ where an event has been edited, or not rated yet.
    """
    states: dict[int, State] = {}
    named: set[int] = set()
    for sides, packed in raw_rows(in_order(competition, since).values_list("sides", "ledger__entries")):
        for side in decode_sides(sides):
            named.update(side.players)
        for player, before, _, _, _ in decode_entries(packed) if packed else ():
            if player not in states or before.step < states[player].step:
                states[player] = before
    return states, named


def _by_player(rows: QuerySet, column: str, players: Collection[int] | None) -> Iterable[tuple[Any, ...]]:
    pairs = rows.values_list("player_id", column)
    if players is None:
        return raw_rows(pairs)
    if len(players) <= MOST_NAMED_IN_A_QUERY:
        return raw_rows(pairs.filter(player__in=players)) if players else ()
    wanted = set(players)
    return (pair for pair in raw_rows(pairs) if pair[0] in wanted)


def _next_entries(competition: Competition, player: str, moment: datetime, number: int) -> Subquery:
    later = Participant.objects.filter(
        competition=competition, player=OuterRef(player), at__gte=moment, event__ledger__isnull=False
    )
    later = numbered(later, competition).exclude(at=moment, number__lt=number)
    return Subquery(later.order_by("at", "number").values("event__ledger__entries")[:1])


def _before(player: int, entries: list[Entry] | None) -> State | None:
    return next((entry.before for entry in entries or () if entry.player == player), None)
