"""Finding players by name."""

from collections.abc import Collection, Iterable
from typing import Any

from django.db.models import Exists, OuterRef, Q, QuerySet, Subquery, Value

from league.core.models import Competition, Participant, Player, Standing, StartingRating
from league.core.models.player import FormerName
from league.core.queries.organisers import has_played_in
from league.core.queries.permissions import takes_part
from league.core.rules.names import MAX_NAME_LENGTH, erased_key, name_key, search_key, without_accents
from league.infra.batches import batches
from league.infra.db.prepared import prepared

SUGGESTIONS = 10
CANDIDATES = 50


def players_by_id(ids: Iterable[int], read: Iterable[Player] = ()) -> dict[int, Player]:
    """Like `in_bulk`, without asking again for those that have been `read`. It does not check who may see them."""
    wanted = set(ids)
    found = {player.pk: player for player in read if player.pk in wanted}
    return found | {player.pk: player for batch in batches(list(wanted - {*found})) for player in _with_ids(batch)}


@prepared
def _with_ids(ids: Collection[int]) -> QuerySet[Player]:
    return Player.objects.filter(pk__in=ids)


def known_by_name(known: QuerySet[Player], names: Iterable[str]) -> dict[str, Player]:
    """By `name_key`. An alias finds the player it belongs to."""
    owners = [
        (key, alias_of or pk)
        for keys in batches(list({name_key(name) for name in names}))
        for key, pk, alias_of in Player.objects.filter(key__in=keys).values_list("key", "pk", "alias_of")
    ]
    players = known.in_bulk({pk for _key, pk in owners})
    return {key: players[pk] for key, pk in owners if pk in players}


def players_named(names: Iterable[str], *, teams: bool) -> dict[str, Player]:
    """Find players by name across the whole site. The result may include players hidden from the user."""
    return known_by_name(Player.objects.filter(is_team=teams), names)


def answering_to(
    competition: Competition, ids: Collection[int], names: Iterable[str]
) -> tuple[dict[int, Player], dict[str, Player], set[int]]:
    """Its kind of entrant by id and by `name_key`, and the ids of those who have played in it. Others may be hidden."""
    found = _answering(competition.pk, ids, {name_key(name) for name in names}, competition.ruleset.rates_teams)
    by_id = {each.pk: each.alias_of or each for each in found}
    played = {each.pk for each in found if each.has_played and not each.alias_of_id}
    return by_id, {each.key: by_id[each.pk] for each in found}, played


@prepared
def _answering(competition: int, ids: Collection[int], keys: Collection[str], teams: bool) -> QuerySet[Any]:
    found = Player.objects.filter(Q(pk__in=ids) | Q(key__in=keys), is_team=teams)
    return found.select_related("alias_of").annotate(has_played=has_played_in(competition))


def former_names(names: Iterable[str], seasons: Collection[Competition]) -> dict[str, FormerName]:
    """By `name_key`: who last gave up each name, among those who take part in the seasons, or did when erased.

    This is for imports alone. Anywhere else, typing an erased name would show whose it was.
    """
    if not (saved := [season.pk for season in seasons if season.pk]):
        return {}
    theirs = {"competition__in": saved, "player": OuterRef("player")}
    keys = {key: key for key in map(name_key, names)}
    secrets = FormerName.objects.filter(secret__gt="").values_list("secret", flat=True).distinct()
    keys |= {erased_key(key, secret): key for secret in secrets for key in keys}
    is_in = takes_part(**theirs) | Exists(StartingRating.objects.filter(**theirs))
    known = FormerName.objects.annotate(is_in=is_in).select_related("player")
    named = [each for batch in batches(list(keys)) for each in known.filter(key__in=batch)]
    found = [each for each in named if each.is_in or not set(saved).isdisjoint(each.seasons)]
    return {keys[each.key]: each for each in sorted(found, key=lambda each: each.until)}


def plain_search(typed: str) -> str:
    """What to look for in `Player.plain_key`."""
    return without_accents(search_key(typed[:MAX_NAME_LENGTH]))


def suggested_names(known: QuerySet[Player], competition: Competition, typed: str) -> list[str]:
    return [player.name for player in suggested_players(known, competition, typed)]


def suggested_players(known: QuerySet[Player], competition: Competition, typed: str) -> list[Player]:
    """Those who play in the competition come first, and among them those whose name starts with `typed`."""
    key = plain_search(typed)
    plays = _candidates(competition, key)

    def order(player: Player) -> tuple[object, ...]:
        return player.retired, not plays[player.pk], not player.plain_key.startswith(key), player.plain_key, player.name

    return sorted(known.filter(pk__in=plays), key=order)[:SUGGESTIONS]


def _candidates(competition: Competition, key: str) -> dict[int, int | None]:
    """The ids of a few players whose names contain `key`, the best among them, each with its `listing`."""
    found = dict(_containing(competition, key, only_listed=False))
    if len(found) == CANDIDATES:
        if sum(map(bool, found.values())) < SUGGESTIONS:
            found.update(_containing(competition, key, only_listed=True))
        found.update((pk, listed) for pk, listed, name in _following(competition, key) if name.startswith(key))
    return found


@prepared
def _containing(competition: Competition, key: str, *, only_listed: bool) -> QuerySet[Any, Any]:
    named = _with_listings(competition).filter(plain_key__contains=Value(key)).values_list("pk", "listing")
    return (named.filter(listing__isnull=False, retired=False) if only_listed else named)[:CANDIDATES]


@prepared
def _following(competition: Competition, key: str) -> QuerySet[Any, Any]:
    following = _with_listings(competition).filter(plain_key__gte=key).order_by("plain_key")
    return following.values_list("pk", "listing", "plain_key")[:CANDIDATES]


def _with_listings(competition: Competition) -> QuerySet[Any]:
    listings = Standing.objects if competition.is_rated else Participant.objects
    # As in `access.takes_part`, PostgreSQL has to look this up, where it might answer an EXISTS by reading them all.
    listing = Subquery(listings.filter(competition=competition, player=OuterRef("pk")).values("player")[:1])
    return Player.objects.annotate(listing=listing)
