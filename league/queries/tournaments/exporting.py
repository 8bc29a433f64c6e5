from collections.abc import Mapping

from league.models import Competition, Event
from league.queries.history import in_order
from league.rules import archive_tournament as archive


def archived_tournament(competition: Competition, position: Mapping[int, int]) -> archive.Tournament:
    """`position` gives each player's place in the export's list."""
    history = in_order(competition).exclude(status=Event.Status.REMOVED).values_list("pk", flat=True)
    events = {pk: index for index, pk in enumerate(history)}
    field = competition.entrants.order_by("seed").values_list("player", "group")
    fixtures = competition.fixtures.order_by("pk").values_list("event", "round", "node", "starts_at")
    rulings = competition.rulings.order_by("at", "pk").values_list("player", "kind", "at", "number", "reason")
    return archive.Tournament(
        [archive.Entrant(position[player], group) for player, group in field],
        [archive.Fixture(events[event], *rest) for event, *rest in fixtures],
        [archive.Ruling(position[player], *rest) for player, *rest in rulings],
    )
