"""The one place that writes the ledger, the standings and the index from players to their events."""

from collections.abc import Collection, Sequence
from dataclasses import replace

from league.core.models import Competition, Event, LedgerRow, Participant, Player, Standing
from league.core.queries.cascade import Cascade
from league.infra.batches import batches
from league.infra.db import writes
from league.infra.db.staging import Stage
from league.infra.models import to_json
from ratings.events import Side

STANDING_FIELDS = ("competition", "player", "state", "rating", "played", "last_day", "queued_days", "decayed", "ranked")
FIELDS = ("event", "player", "competition", "at", "side")


def publish(competition: Competition, cascade: Cascade, retired: Collection[int] | None = None) -> None:
    """Call under the competition's lock. Pass `retired` if the cascade's retired players are already known."""
    _write(cascade.ledger)
    _drop(cascade.dropped)
    for batch in batches(cascade.removed):
        Event.objects.filter(pk__in=batch).only("pk").delete()

    if cascade.is_full_replay:
        competition.standings.all().delete()
    for batch in batches([player for player, state in cascade.states.items() if not state.step]):
        competition.standings.filter(player__in=batch).delete()
    if retired is None:
        retired = set(Player.objects.filter(retired=True).values_list("pk", flat=True))
    placement = cascade.ruleset.engine.placement
    standings = [
        (
            competition.pk,
            player,
            to_json(state),
            state.rating,
            state.played,
            state.last_day,
            state.remembered.queued_days,
            state.remembered.decayed,
            not (player in retired or placement(state)),
        )
        for player, state in cascade.states.items()
        if state.step
    ]
    writes.replace(Standing, STANDING_FIELDS, standings)
    competition.ruleset = cascade.ruleset


def write_ahead(cascade: Cascade, stage: Stage) -> Cascade:
    """Stage the ledger's rows, and return what is left to publish."""
    stage.write(cascade.ledger, _write)
    stage.write(cascade.dropped, _drop)
    return replace(cascade, ledger=[], dropped=[])


def _write(rows: Sequence[writes.Row]) -> None:
    writes.replace(LedgerRow, ("event", "entries"), rows)


def _drop(ids: Sequence[int]) -> None:
    for batch in batches(ids):
        LedgerRow.objects.filter(pk__in=batch).delete()


def index(competition: Competition, events: Sequence[Event], *, replacing: bool) -> None:
    if replacing:
        Participant.objects.filter(event__in=[event.pk for event in events]).delete()
    rows = [row for each in events for row in rows_of(each.pk, competition.pk, writes.adapt_time(each.at), each.sides)]
    writes.insert(Participant, FIELDS, rows)


def rows_of(event: int, competition: int, at: object, sides: Sequence[Side]) -> list[writes.Row]:
    return [(event, player, competition, at, index) for index, side in enumerate(sides) for player in side.players]
