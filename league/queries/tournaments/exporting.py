from collections.abc import Mapping
from typing import Any, cast

from league.models import Competition, Event
from league.queries.history import in_order
from league.rules import archive_tournament as archive


def archived_tournament(competition: Competition, position: Mapping[int, int]) -> archive.Tournament:
    """`position` gives each player's place in the export's list."""
    history = in_order(competition).exclude(status=Event.Status.REMOVED).values_list("pk", flat=True)
    events = {pk: index for index, pk in enumerate(history)}
    field = competition.entrants.order_by("seed").values_list("player", "group")
    fixtures = sorted(competition.fixtures.all(), key=lambda each: events[each.event_id])
    rulings = competition.rulings.order_by("at", "pk")
    return archive.Tournament(
        [archive.Entrant(position[player], group) for player, group in field],
        [
            archive.Fixture(events[each.event_id], each.round, each.node, each.starts_at, each.round_starts_at)
            for each in fixtures
        ],
        [
            archive.Ruling(position[each.player_id], cast(Any, each.kind), each.at, each.number, each.reason)
            for each in rulings
        ],
        [
            archive.Booking(each.node, each.starts_at, each.round_starts_at)
            for each in competition.bookings.order_by("node")
        ],
        competition.final_places.filter(counts_forfeit_scores=True).exists(),
    )
