"""Restores a JSON export's entrants, fixtures, rulings and play-offs."""

from collections.abc import Sequence
from functools import partial

import msgspec
from django.db import transaction
from django.utils.translation import gettext as _

from league.core.models import Competition, Match
from league.core.queries.permissions import managed_competitions
from league.core.services.audit import Actor
from league.importing.models import Import
from league.importing.rules import archive
from league.importing.rules.archive import Stage
from league.tournaments.models import Booking, Entrant, Fixture, PlayOff, Ruling
from league.tournaments.queries.games import LIVE
from league.tournaments.queries.state import Tournament
from league.tournaments.rules.fixtures import format_of
from league.tournaments.services.upkeep import refresh_other_stages
from league.tournaments.services.validation import check_new_rules, require_room
from ratings.errors import Refused

MODES = {"groups": Competition.Mode.LEAGUE, "play_offs": Competition.Mode.KNOCKOUT}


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
    sizes = {len(side.players) for game in restored.games for side in game.sides} if restored.is_drawn else set()
    has_wrong_sides = sizes - {2 if format_of(competition.ruleset).changes_partners else 1}
    if has_wrong_sides or not nodes.issubset(restored.nodes if restored.is_knockout else [""]):
        raise Refused(_("The export's fixtures do not fit this competition's format."))
    competition.bookings.all().delete()
    Booking.objects.bulk_create(
        Booking(competition=competition, **msgspec.structs.asdict(each))
        for each in tournament.bookings
        if each.node in restored.nodes
    )
    require_room(competition, 0)
    check_new_rules(competition, competition.ruleset)


def join_stages(competition: Competition, stages: Sequence[Stage], actor: Actor) -> list[str]:
    """Join a copy of groups to a copy of their play-offs, whichever came first. Returns what to tell the organiser."""
    notes = []
    for stage in stages:
        if competition.mode != MODES[stage.role]:
            continue
        if stage.role == "groups":
            links = [PlayOff(source=competition, bracket=each) for each in _copies("play_offs", stage.key, actor)]
        else:
            links = [PlayOff(source=each, bracket=competition) for each in _copies("groups", stage.key, actor)]
        if link := next((each for each in links if not PlayOff.objects.filter(bracket=each.bracket).exists()), None):
            link.save()
            transaction.on_commit(partial(refresh_other_stages, competition))
            notes.append(_("%(later)s follows on from %(groups)s.") % {"later": link.bracket, "groups": link.source})
        else:
            notes.append(_("Groups and their play-offs are exported one by one. Import the other file to join them."))
    return notes


def _copies(role: str, key: str, actor: Actor) -> list[Competition]:
    """Imported copies of the other stage, latest first. Only competitions that the uploader runs are searched."""
    theirs = managed_competitions(actor) if actor else Competition.objects.all()
    imports = Import.objects.filter(competition__in=theirs.filter(mode=MODES[role]), undone_at=None).order_by("-pk")
    return [each.competition for each in imports.only("competition", "stages") if [role, key] in each.stages]


def _without(struct: msgspec.Struct, name: str) -> dict[str, object]:
    return {key: value for key, value in msgspec.structs.asdict(struct).items() if key != name}
