"""The round and date by which a form says which fixture it is for."""

from collections.abc import Sequence
from datetime import datetime
from typing import NamedTuple

from league.models import Competition, Event, Fixture
from league.queries.tournaments.rounds import round_name, round_title
from league.queries.tournaments.state import Tournament


class FixtureName(NamedTuple):
    round: str
    starts_at: datetime | None


def fixture_names(competition: Competition, matches: Sequence[Event]) -> dict[int, FixtureName]:
    """By match, for those that have a place in a programme."""
    if competition.is_rated:
        return {}
    tournament = Tournament(competition)

    def round_of(fixture: Fixture) -> str:
        if fixture.node:
            return round_title(tournament.nodes[fixture.node], tournament)
        return round_name(fixture.round) if fixture.round else ""

    fixtures = Fixture.objects.filter(event__in=[match.pk for match in matches])
    return {each.event_id: FixtureName(round_of(each), each.starts_at) for each in fixtures}
