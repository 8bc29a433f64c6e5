"""The field, fixtures and rulings of a JSON export, brought back."""

from collections.abc import Sequence

import msgspec
from django.utils.translation import gettext as _

from league.models import Competition, Entrant, Fixture, Match, Ruling
from league.queries.tournaments.games import LIVE
from league.queries.tournaments.state import Tournament
from league.rules import archive_tournament as archive
from league.services.tournaments.checking import check_new_rules, require_room
from ratings.errors import Refused


def restore_tournament(
    competition: Competition, tournament: archive.Tournament, players: Sequence[int], events: Sequence[int]
) -> None:
    """Give the ids of the export's players and events, in its order. Needs the lock."""
    competition.entrants.all().delete()
    competition.rulings.all().delete()
    Entrant.objects.bulk_create(
        Entrant(competition=competition, player_id=players[each.player], seed=seed, group=each.group)
        for seed, each in enumerate(tournament.field, 1)
    )
    Fixture.objects.bulk_create(
        Fixture(competition=competition, event_id=events[each.event], **_without(each, "event"))
        for each in tournament.fixtures
    )
    Ruling.objects.bulk_create(
        Ruling(competition=competition, player_id=players[each.player], **_without(each, "player"))
        for each in tournament.rulings
    )
    restored, matches = Tournament(competition), Match.objects.filter(competition=competition, status__in=LIVE)
    nodes = {node or "" for node in matches.values_list("fixture__node", flat=True).distinct()}
    if not nodes.issubset(restored.nodes if restored.is_bracket else [""]):
        raise Refused(_("The export's fixtures do not fit this competition's format."))
    require_room(competition, 0)
    check_new_rules(competition, competition.ruleset)


def _without(struct: msgspec.Struct, name: str) -> dict[str, object]:
    return {key: value for key, value in msgspec.structs.asdict(struct).items() if key != name}
