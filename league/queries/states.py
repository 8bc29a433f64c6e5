"""Players' states at any point of the published ledger.

An entry holds the state before it, so a player's state at some point is that of their next entry, else their latest.
"""

from collections.abc import Collection
from datetime import datetime
from typing import NamedTuple

from django.db.models import Exists, OuterRef, Subquery

from league.db.reading import raw_rows
from league.models import Competition, Participant, Player, Sanction, Standing, StartingRating
from league.queries.history import FIRST_UNSAVED_ID, decode_entries, decode_state, in_order
from ratings.state import Entry, State, States


class Lineup(NamedTuple):
    players: dict[int, Player]
    states: States
    has_later_events: bool
    sanctioned: list[int]
    """Those with a sanction, in any competition, that had not ended by then."""


def starting_ratings(competition: Competition) -> dict[int, int]:
    return dict(competition.starting_ratings.values_list("player_id", "rating"))


def latest_states(competition: Competition) -> dict[int, State]:
    return {
        player: decode_state(text) for player, text in raw_rows(competition.standings.values_list("player_id", "state"))
    }


def lineup_at(competition: Competition, ids: Collection[int], moment: datetime, event_id: int | None = None) -> Lineup:
    """A few players and their states just before an event, in one query."""
    mine = {"competition": competition, "player": OuterRef("pk")}
    players = Player.objects.filter(pk__in=ids).annotate(
        next_entries=_next_entries(competition, "pk", moment, event_id or FIRST_UNSAVED_ID),
        latest=Subquery(Standing.objects.filter(**mine).values("state")),
        start=Subquery(StartingRating.objects.filter(**mine).values("rating")),
        sanctioned=Exists(Sanction.objects.filter(player=OuterRef("pk"), ends_at__gt=moment)),
    )
    states = States(
        competition.ruleset.engine.base, {each.pk: each.start for each in players if each.start is not None}
    )
    for player in players:
        if state := _before(player.pk, player.next_entries) or player.latest:
            states[player.pk] = state
    sanctioned = [each.pk for each in players if each.sanctioned]
    return Lineup({each.pk: each for each in players}, states, any(each.next_entries for each in players), sanctioned)


def states_at(competition: Competition, moment: datetime) -> dict[int, State]:
    """Everyone's state after all that happened up to and including `moment`."""
    standings = competition.standings.annotate(
        next_entries=_next_entries(competition, "player", moment, FIRST_UNSAVED_ID)
    )
    return {
        player: _before(player, entries) or latest
        for player, latest, entries in standings.values_list("player_id", "state", "next_entries").iterator()
    }


def rewound_states(competition: Competition, since: datetime) -> dict[int, State]:
    """The states at `since` of those with ledger entries from then on, even if their events have since been edited."""
    states: dict[int, State] = {}
    for (packed,) in raw_rows(in_order(competition, since).filter(ledger__isnull=False).values_list("ledger__entries")):
        for player, before, _, _, _ in decode_entries(packed):
            if player not in states or before.step < states[player].step:
                states[player] = before
    return states


def _next_entries(competition: Competition, player: str, moment: datetime, event_id: int) -> Subquery:
    later = Participant.objects.filter(
        competition=competition, player=OuterRef(player), at__gte=moment, event__ledger__isnull=False
    ).exclude(at=moment, event__lt=event_id)
    return Subquery(later.order_by("at", "event_id").values("event__ledger__entries")[:1])


def _before(player: int, entries: list[Entry] | None) -> State | None:
    return next((entry.before for entry in entries or () if entry.player == player), None)
