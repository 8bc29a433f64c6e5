"""Who takes part, and in what order they are seeded."""

from collections.abc import Callable, Sequence
from typing import NamedTuple

from django.db import transaction
from django.utils.translation import gettext as _

from league.models import Competition, Entrant, Player
from league.queries.boards import board_of
from league.queries.tournaments.state import Tournament
from league.queries.tournaments.tables import tables_of
from league.queries.tournaments.waiting import is_played_out
from league.rules.formats import MAX_ENTRANTS, seed_from_tables
from league.rules.formats.seeding import level_at_the_cut
from league.rules.names import name_key
from league.services import audit
from league.services.checking import check_entrants
from league.services.locking import locked, require_unfinished
from league.services.players import find_or_create_players, require_usable
from ratings.errors import Refused


class Seeding(NamedTuple):
    field: list[int]
    warnings: Sequence[str] = ()


@transaction.atomic
def enter_field(
    competition: Competition, names: Sequence[str], seed: Callable[[list[int]], Seeding], actor: audit.Actor
) -> Seeding:
    """Set the field that `seed` makes of those named, adding any newcomers among them to the roster."""
    teams = competition.ruleset.rates_teams
    require_usable(actor, names, teams=teams)
    players = find_or_create_players(names, teams=teams)
    seeding = seed([players[name_key(name)].pk for name in names])
    set_field(competition, seeding.field, actor)
    return seeding


def set_field(competition: Competition, field: Sequence[int], actor: audit.Actor) -> None:
    """Replace the entrants with these, top seed first."""
    if len(field) > MAX_ENTRANTS:
        raise Refused(_("There can be at most %(limit)s entrants.") % {"limit": f"{MAX_ENTRANTS:,}"})
    if len(set(field)) < len(field):
        raise Refused(_("Nobody can be entered twice."))
    with locked(competition) as competition:
        require_undrawn(competition)
        players = Player.objects.in_bulk(field)
        check_entrants(competition, field, players)
        before = {"field": competition.entrants.count()}
        competition.entrants.all().delete()
        Entrant.objects.bulk_create(
            Entrant(competition=competition, player_id=player, seed=seed) for seed, player in enumerate(field, 1)
        )
        audit.log(actor, "field.set", competition, before=before, after={"field": len(field)})


def require_undrawn(competition: Competition) -> None:
    require_unfinished(competition)
    if competition.is_rated:
        raise Refused(_("A ladder has no field: anyone who plays is in it."))
    if Tournament(competition).is_drawn:
        raise Refused(_("The draw has been published, so the field is fixed. Take the draw back to change it."))


def seed_from(source: Competition, named: Sequence[int] = (), count: int | None = None) -> Seeding:
    """Those `named` in the order of another competition's standings or, with none named, its best `count`."""
    if source.mode == Competition.Mode.CHAMPIONSHIP and not named:
        return _qualifiers(Tournament(source), count)
    rows = sorted(board_of(source), key=lambda row: (row.rank is None, row.rank))
    if named:
        positions = {row.player.pk: position for position, row in enumerate(rows)}
        return Seeding(sorted(named, key=lambda pk: positions.get(pk, len(positions)))[:count])
    rows = [row for row in rows if not row.player.retired]
    cut = count or len(rows)
    if cut > len(rows) or not rows:
        raise Refused(_("Only %(count)s have a place in %(name)s.") % {"count": len(rows), "name": source})
    last = rows[cut - 1].rank
    level = [row.player for row in rows if row.rank == last] if rows[cut:] and rows[cut].rank == last else []
    return Seeding([row.player.pk for row in rows[:cut]], [_level(level)] if level else [])


def _qualifiers(source: Tournament, count: int | None) -> Seeding:
    tables = tables_of(source)
    field = seed_from_tables(tables, count)
    warnings = [_level([source.players[pk] for pk in tie]) for tie in level_at_the_cut(tables, field)]
    if not is_played_out(source.competition):
        warnings.append(_("%(name)s still has matches without a final result.") % {"name": source.competition})
    return Seeding(field, warnings)


def _level(players: Sequence[Player]) -> str:
    message = _("%(names)s are level, and not all of them go through. Settle that, or change the field by hand.")
    return message % {"names": ", ".join(player.name for player in players)}
