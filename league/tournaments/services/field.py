"""Who takes part, and in what order they are seeded."""

from collections.abc import Callable, Sequence

from django.contrib.humanize.templatetags.humanize import intcomma
from django.db import transaction
from django.utils.translation import gettext as _

from league.core import hooks
from league.core.models import Competition, Player
from league.core.rules.names import name_key
from league.core.services import audit
from league.core.services.locks import locked, require_unfinished
from league.core.services.players import find_or_create_players, require_usable
from league.core.services.validation import check_entrants
from league.core.services.view_links import share_view_link
from league.tournaments.models import Entrant, FinalPlace, PlayOff, Ruling, SeedingLadder
from league.tournaments.queries.placings import Placings
from league.tournaments.queries.qualifiers import Drift, Seeding, drift_of
from league.tournaments.queries.state import Tournament
from league.tournaments.rules.fixtures import format_of
from league.tournaments.rules.formats import MAX_ENTRANTS
from ratings.errors import Refused


@transaction.atomic
def enter_field(
    competition: Competition, names: Sequence[str], seed: Callable[[list[int]], Seeding], actor: audit.Actor
) -> Seeding:
    """Set the field that `seed` makes of those named, adding any newcomers among them to the roster."""
    teams = competition.ruleset.rates_teams
    require_usable(actor, names, teams=teams)
    players = find_or_create_players(names, teams=teams)
    seeding = seed([players[name_key(name)].pk for name in names])
    if seeding.source and competition.mode == Competition.Mode.KNOCKOUT:
        share_view_link(seeding.source, competition, actor)
    set_field(competition, seeding.field, actor)
    if seeding.source and competition.mode == Competition.Mode.KNOCKOUT:
        PlayOff.objects.update_or_create(bracket=competition, defaults={"source": seeding.source, "declined": ""})
    else:
        keep_own_seeding(competition)
    if seeding.ladder and format_of(competition.ruleset).runs_in_periods:
        SeedingLadder.objects.update_or_create(competition=competition, defaults={"ladder": seeding.ladder})
    return seeding


def keep_own_seeding(competition: Competition) -> None:
    """Play-offs that the organisers have just changed by hand differ from their groups on purpose."""
    if (play_off := PlayOff.objects.filter(bracket=competition).first()) and (drift := drift_of(play_off)):
        decline(drift)


def decline(drift: Drift) -> None:
    """Keep the play-offs as they are. The organisers are told again only if the tables change again."""
    PlayOff.objects.filter(pk=drift.play_off.pk).update(declined=drift.digest)


def set_field(competition: Competition, field: Sequence[int], actor: audit.Actor) -> None:
    """Replace the entrants with these, top seed first."""
    if len(field) > MAX_ENTRANTS:
        raise Refused(_("There can be at most %(limit)s entrants.") % {"limit": intcomma(MAX_ENTRANTS)})
    if len(set(field)) < len(field):
        raise Refused(_("Nobody can be entered twice."))
    with locked(competition) as competition:
        require_undrawn(competition)
        players = Player.objects.in_bulk(field)
        check_entrants(competition, field, players)
        replace_entrants(competition, field, None, actor)


def replace_entrants(competition: Competition, field: Sequence[int], group: int | None, actor: audit.Actor) -> None:
    """Needs the lock."""
    before, _by_model = competition.entrants.all().delete()
    competition.rulings.filter(kind=Ruling.Kind.ABSENT).exclude(player__in=field).delete()
    Entrant.objects.bulk_create(
        Entrant(competition=competition, player_id=player, seed=seed, group=group)
        for seed, player in enumerate(field, 1)
    )
    audit.log(actor, "field.set", competition, before={"field": before}, after={"field": len(field)})
    hooks.entrants_changed(competition, actor)


def require_undrawn(competition: Competition) -> None:
    require_unfinished(competition)
    if competition.is_rated:
        raise Refused(_("A ladder has no list of entrants: anyone who plays is in it."))
    if not competition.is_tournament:
        raise Refused(_("That is only for leagues and knockouts."))
    if Tournament(competition).is_drawn:
        raise Refused(_("The draw has been published, so the entrants are fixed. You can still add or replace one."))


def unfinished_business(competition: Competition) -> list[str]:
    """What prevents finishing. A league can finish with matches unplayed, but a knockout must be played out."""
    tournament = Tournament(competition)
    if tournament.is_knockout and tournament.is_drawn and not tournament.knockout.bracket.finished:
        return [_("The knockout still has matches to play. Enter their results, or forfeits.")]
    return []


def inherit_field(successor: Competition, last: Competition, actor: audit.Actor) -> None:
    """A season that needs a draw starts with the last one's field, seeded by how they finished."""
    if successor.ruleset.needs_a_draw and successor.ruleset.is_same_kind(last.ruleset):
        rows = [row for row in Placings(Tournament(last)) if not (row.line.withdrawn or row.player.retired)]
        rows.sort(key=lambda row: row.rank or MAX_ENTRANTS)
        set_field(successor, [row.player.pk for row in rows[:MAX_ENTRANTS]], actor)


def archive_places(competition: Competition) -> None:
    FinalPlace.objects.bulk_create(
        FinalPlace(competition=competition, player=row.player, rank=row.rank)
        for row in Placings(Tournament(competition))
    )
