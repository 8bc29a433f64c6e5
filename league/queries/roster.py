"""Finding players by name."""

from collections.abc import Iterable

from django.db.models import Exists, OuterRef, Q, QuerySet

from league.db.writing import batches
from league.models import Competition, Participant, Player, Standing
from league.rules.names import MAX_NAME_LENGTH, name_key, search_key

SUGGESTIONS = 10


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
    """On the whole site, where a name has one owner. What it finds may be hidden from whoever typed the name."""
    return known_by_name(Player.objects.filter(is_team=teams), names)


def suggested_names(known: QuerySet[Player], competition: Competition, typed: str) -> list[str]:
    """Those who play in the competition come first, and among them those whose name starts with `typed`."""
    key = search_key(typed[:MAX_NAME_LENGTH])
    plays = Exists(
        (Standing if competition.is_rated else Participant).objects.filter(
            competition=competition, player=OuterRef("pk")
        )
    )
    found = known.filter(key__contains=key).alias(plays=plays, starts=Q(key__startswith=key))
    return list(found.order_by("retired", "-plays", "-starts", "key").values_list("name", flat=True)[:SUGGESTIONS])
