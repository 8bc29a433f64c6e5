"""The one place that writes the ledger and the standings."""

from collections.abc import Collection

from league.db import writing
from league.models import Competition, Event, LedgerRow, Player, Standing
from league.models.fields import to_json
from league.queries.cascade import Cascade
from league.rules.bulk import batches

STANDING_FIELDS = ("competition", "player", "state", "rating", "played", "last_day", "queued_days", "decayed", "ranked")


def publish(competition: Competition, cascade: Cascade, retired: Collection[int] | None = None) -> None:
    """Call under the competition's lock. Pass `retired` if the cascade's retired players are already known."""
    writing.replace(LedgerRow, ("event", "entries"), cascade.ledger)
    for batch in batches(cascade.dropped):
        LedgerRow.objects.filter(pk__in=batch).delete()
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
    writing.replace(Standing, STANDING_FIELDS, standings)
    competition.ruleset = cascade.ruleset
