"""What belongs to a player, and so changes hands in a merge."""

from collections.abc import Iterable
from typing import Any

from django.db.models import Exists, ForeignKey, OuterRef, Q, QuerySet

from league.models import Competition, Event, Participant, Player, StartingRating
from league.queries.roster import CANDIDATES, SUGGESTIONS, plain_search
from league.rules.bulk import batches


def player_relations() -> dict[str, ForeignKey]:
    """Every foreign key to a player in any model, many-to-many tables included, by a name that can be stored."""
    relations: Iterable[Any] = Player._meta.get_fields(include_hidden=True)
    keys = [each.field for each in relations if each.auto_created and not each.concrete and not each.many_to_many]
    return {relation_name(key): key for key in keys}


def relation_name(key: Any) -> str:
    return f"{key.model._meta.label}.{key.name}"


def rows_of(key: ForeignKey, player: Player) -> QuerySet:
    return key.model._base_manager.filter(**{key.attname: player.pk})


def competitions_of(player: Player) -> QuerySet[Competition]:
    """Those in which the player has an event or a starting rating."""
    theirs = {"competition": OuterRef("pk"), "player": player}
    return Competition.objects.filter(
        Exists(Participant.objects.filter(**theirs)) | Exists(StartingRating.objects.filter(**theirs))
    ).order_by("pk")


def events_of(player: Player) -> QuerySet[Event]:
    return Event.objects.filter(participants__player=player)


def events_among(ids: list[int], player: Player) -> list[Event]:
    """Those that the player is still in, with any reversals of them: a reversal follows its match."""
    theirs = events_of(player)
    found = {each.pk: each for part in batches(ids) for each in theirs.filter(Q(pk__in=part) | Q(reverses__in=part))}
    return list(found.values())


def shared_event(one: Player, other: Player) -> Event | None:
    with_other = Participant.objects.filter(event=OuterRef("pk"), player=other)
    return events_of(one).filter(Exists(with_other)).select_related("competition").order_by("at", "pk").first()


def names_like(typed: str, player: Player) -> list[str]:
    """Of others that the player could be merged with."""
    key = plain_search(typed)
    # The rarest condition first and no order, which is the quickest way through a long roster.
    others = Player.objects.filter(plain_key__contains=key).filter(is_team=player.is_team, alias_of=None)
    found = others.exclude(pk=player.pk).values_list("plain_key", "name")[:CANDIDATES]
    return [name for _key, name in sorted(found, key=lambda row: (not row[0].startswith(key), row))[:SUGGESTIONS]]


def former_ids(competition: Competition) -> dict[int, int]:
    """The ids under which a finished season rated those who were merged since, by the ids that they have now."""
    return dict(competition.former_ids.values_list("player_id", "rated_as"))
