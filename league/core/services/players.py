"""The roster."""

from collections.abc import Collection, Iterable, Mapping, Sequence

from django.db import transaction
from django.db.models import OuterRef, ProtectedError
from django.utils.translation import gettext as _

from league.core import hooks
from league.core.models import Competition, Event, LedgerRow, Player, Standing
from league.core.queries.organisers import has_results, known_players
from league.core.queries.permissions import takes_part
from league.core.queries.roster import players_named
from league.core.rules.names import check_name, name_key, tidy_name
from league.core.services import audit
from league.core.services.admissions import limit_vouching, vouch
from league.core.services.locks import locked
from league.infra.batches import batches
from ratings.errors import Refused


@transaction.atomic
def find_or_create_players(names: Iterable[str], *, teams: bool = False) -> dict[str, Player]:
    """Everyone named, by `name_key`. Newcomers get their ids in this order, and are spelt as first seen."""
    spellings: dict[str, str] = {}
    for name in names:
        spellings.setdefault(name_key(name), tidy_name(name))
    known = players_named(spellings, teams=teams)
    newcomers = [Player(name=name, key=key, is_team=teams) for key, name in spellings.items() if key not in known]
    for player in newcomers:
        check_name(player.name, is_team=teams)
    # Another request may be adding the same name just now.
    Player.objects.bulk_create(newcomers, ignore_conflicts=True)
    return known | players_named([player.key for player in newcomers], teams=teams)


def entrants_named(competition: Competition, names: Sequence[str], actor: audit.Actor, *, adds: bool) -> list[Player]:
    """In order. Anyone new is added to the roster if it `adds`. Otherwise they get a negative id, for a preview."""
    teams, keys = competition.ruleset.rates_teams, list(map(name_key, names))
    require_usable(actor, names, teams=teams)
    found = find_or_create_players(names, teams=teams) if adds else players_named(names, teams=teams)
    for number, (key, name) in enumerate(zip(keys, names, strict=True), 1):
        if key not in found:
            check_name(tidy_name(name), is_team=teams)
            found[key] = Player(pk=-number, name=tidy_name(name), key=key, is_team=teams)
    return [found[key] for key in keys]


def require_known(actor: audit.Actor, named: Mapping[str, Player]) -> None:
    """Refuse a name that belongs to a player whom this organiser cannot see. Names are unique across the site."""
    if actor is None or actor.is_superuser:
        return
    ids = [player.pk for player in named.values()]
    hidden = {
        pk
        for batch in batches(ids)
        for pk in Player.objects.filter(pk__in=batch)
        .exclude(pk__in=known_players(actor).filter(pk__in=batch))
        .values_list("pk", flat=True)
    }
    if name := next((name for name, player in named.items() if player.pk in hidden), None):
        raise Refused(
            _("The name “%(name)s” cannot be used. Add an initial to it, or ask a site administrator.") % {"name": name}
        )


def require_usable(actor: audit.Actor, names: Collection[str], *, teams: bool) -> None:
    found = players_named(names, teams=teams)
    require_known(actor, {name: found[name_key(name)] for name in names if name_key(name) in found})


@transaction.atomic
def save_player(player: Player, actor: audit.Actor, roster: Iterable[Player] | None = None) -> Player:
    """Add, rename or retire a player or team. No rating changes."""
    player.name = tidy_name(player.name)
    player.key = name_key(player.name)
    check_name(player.name, is_team=player.is_team)
    namesakes = Player.objects.filter(key=player.key, is_team=player.is_team).exclude(pk=player.pk)
    was = Player.objects.filter(pk=player.pk).first()
    if was and was.alias_of:
        raise Refused(_("%(name)s has been merged into %(other)s.") % {"name": was, "other": was.alias_of})
    if was and (alias := namesakes.filter(alias_of=player).first()):
        # They swap names, so the merge can still be undone. No real key starts with a space.
        Player.objects.filter(pk=player.pk).update(key=f" {player.pk}")
        Player.objects.filter(pk=alias.pk).update(name=was.name, key=was.key, plain_key=was.plain_key)
    if namesake := namesakes.first():
        raise Refused(_("That name already belongs to %(name)s.") % {"name": namesake.alias_of or namesake})
    members = None if roster is None else set(roster)
    if not was or player.user_id != was.user_id or (members is not None and members != set(was.members.all())):
        vouch(player, actor)
    elif player.key != was.key and actor and not actor.is_superuser:
        limit_vouching(player, actor.pk)
    player.save()
    if was and was.key != player.key:
        player.former_names.filter(key__in=[was.key, player.key]).delete()
        player.former_names.create(name=was.name, key=was.key)
    if members is not None:
        player.members.set(members)
    if was:
        refresh_listings(player)
        if player.retired:
            hooks.player_leaves(player)
    facts = {"player": player.pk, "retired": player.retired, "renamed": bool(was and was.name != player.name)}
    audit.log(actor, "player.changed" if was else "player.added", before=was and {"retired": was.retired}, after=facts)
    return player


@transaction.atomic
def delete_player(player: Player, actor: audit.Actor) -> None:
    audit.log(actor, "player.deleted", before={"player": player.pk})
    if has_results(player):
        raise Refused(_("%(name)s has results. Retire them instead.") % {"name": player})
    hooks.player_leaves(player)
    _forget_queue_days(player)
    try:
        player.delete()
    except ProtectedError:
        raise Refused(_("%(name)s is part of a competition. Retire them instead.") % {"name": player}) from None


def _forget_queue_days(player: Player) -> None:
    """Delete the player's days in queues. They affect nobody else, so no recalculation is needed."""
    for competition in Competition.objects.filter(pk__in=player.participations.values("competition")).order_by("pk"):
        with locked(competition) as competition:
            if competition.recalculating:
                raise Refused(_("The ratings are being recalculated. Try again when that has finished."))
            days = competition.events.filter(kind=Event.Kind.QUEUE_DAY, participants__player=player)
            LedgerRow.objects.filter(event__in=days).delete()
            days.delete()
            competition.standings.filter(player=player).delete()


def refresh_listings(player: Player) -> None:
    """Give each competition that lists the player a new revision, and rank or unrank them in the open ones."""
    for competition in Competition.objects.filter(takes_part(competition=OuterRef("pk"), player=player)).order_by("pk"):
        with locked(competition) as competition:
            listing = Standing.objects.filter(competition=competition, player=player)
            if competition.is_open and (standing := listing.first()):
                listing.update(ranked=not (player.retired or competition.ruleset.engine.placement(standing.state)))
