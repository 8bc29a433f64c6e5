"""Finds what a request refers to. Anything hidden from the sender is answered as if it did not exist."""

from collections import Counter
from collections.abc import Mapping, Sequence
from typing import Annotated, Any, Self

from django.db.models import QuerySet
from django.http import Http404, HttpRequest
from django.utils.translation import gettext as _
from pydantic import Field, model_validator

from league.core.api.auth import account
from league.core.api.schemas import Id, Input
from league.core.models import Competition, ExternalId, Match, Player
from league.core.queries.directory import Directory
from league.core.queries.links import NO_SOURCES, Sources, shown_sources
from league.core.queries.organisers import players_known_from
from league.core.queries.pages import find_visible
from league.core.queries.permissions import visible_competitions
from league.core.queries.roster import answering_to, known_by_name
from league.core.rules.names import name_key
from league.core.services.players import entrants_named
from league.core.services.validation import require_staff
from ratings.errors import Refused

MOST_NAMED = 10

Name = Annotated[str, Field(max_length=1000, description="In any case or spacing. A former name works too.")]
ExternalName = Annotated[str, Field(pattern=r"^[\w-]+:[!-~]+$", max_length=250, examples=["discord:80351110224678912"])]


class PlayerRef(Input):
    """Identifies a player or team. A plain name is accepted wherever this is."""

    id: Id | None = None
    external_id: ExternalName | None = None
    name: Name | None = None

    @model_validator(mode="before")
    @classmethod
    def _from_name(cls, given: Any) -> Any:
        return {"name": given} if isinstance(given, str) else given

    @model_validator(mode="after")
    def _names_someone(self) -> Self:
        if not str(self):
            raise ValueError(_("Give a name, an id or an external_id."))
        return self

    @classmethod
    def __get_pydantic_json_schema__(cls, core_schema: Any, handler: Any) -> dict[str, Any]:
        described = handler(core_schema)
        handler.resolve_ref_schema(described).update(type=["string", "object"], examples=["Ada"])
        return dict(described)

    def __str__(self) -> str:
        return str(self.id or self.external_id or self.name or "")


def visible_competition(request: HttpRequest, slug: str) -> Competition:
    if competition := find_visible(request.user, (), slug):
        return competition
    raise Http404(_("There is no such competition, or it is private."))


def managed_competition(request: HttpRequest, slug: str) -> Competition:
    user, competition = account(request), visible_competition(request, slug)
    require_staff(user, competition)
    return competition


def visible_sources(request: HttpRequest, ladder: Competition) -> Sources:
    return shown_sources(ladder, visible_competitions(request.user)) if ladder.linked_counts else NO_SOURCES


def visible_match(request: HttpRequest, pk: int) -> Match:
    match = Match.objects.filter(pk=pk).first()
    if match and (competition := visible_competitions(request.user).filter(pk=match.competition_id).first()):
        match.competition = competition
        return match
    raise Http404(_("There is no such match, or it is private."))


def visible_player(request: HttpRequest, pk: int) -> Player:
    exists = Player.objects.filter(pk=pk).exists()
    if exists and (player := lookup(Directory(request.user).players, [PlayerRef(id=pk)])[0]):
        return player
    raise Http404(_("There is no such player."))


def find_entrants(request: HttpRequest, competition: Competition, refs: Sequence[PlayerRef]) -> list[Player]:
    """Players or teams, whichever the competition is for. It must be one that the sender may see."""
    externals = _external_owners(refs)
    ids = [*(ref.id for ref in refs if ref.id), *externals.values()]
    by_id, by_name, played = answering_to(competition, ids, [ref.name for ref in refs if ref.name])
    found = _matching(refs, {**by_id, **{key: by_id[pk] for key, pk in externals.items() if pk in by_id}}, by_name)
    if others := {player.pk for player in found if player} - played:
        user = request.user if request.user.is_authenticated else None
        known = players_known_from(visible_competitions(request.user), user)
        played.update(known.filter(pk__in=others).values_list("pk", flat=True))
    return _everyone(refs, [player if player and player.pk in played else None for player in found])


def find_or_add_entrants(
    request: HttpRequest, competition: Competition, refs: Sequence[PlayerRef], *, adds: bool = True
) -> list[Player]:
    """A name that is not on the roster is added to it, but an id must be known. `adds` is off for a preview."""
    names = [str(ref) for ref in refs if not (ref.id or ref.external_id)]
    named = iter(entrants_named(competition, names, account(request), adds=adds))
    others = iter(find_entrants(request, competition, [ref for ref in refs if ref.id or ref.external_id]))
    players = [next(others if ref.id or ref.external_id else named) for ref in refs]
    if repeated := [player for player, count in Counter(players).items() if count > 1]:
        raise Refused(_("%(name)s is listed twice.") % {"name": repeated[0]})
    return players


def find_players(known: QuerySet[Player], refs: Sequence[PlayerRef]) -> list[Player]:
    return _everyone(refs, lookup(known, refs))


def _everyone(refs: Sequence[PlayerRef], found: Sequence[Player | None]) -> list[Player]:
    if strangers := [f"“{ref}”" for ref, player in zip(refs, found, strict=True) if player is None]:
        raise Refused(_("Not on the roster: %(names)s.") % {"names": ", ".join(strangers[:MOST_NAMED])})
    return list(filter(None, found))


def lookup(known: QuerySet[Player], refs: Sequence[PlayerRef]) -> list[Player | None]:
    """Find a player by id, or else external id, or else name. A merged duplicate leads to the surviving player."""
    ids = Player.objects.filter(pk__in=[ref.id for ref in refs if ref.id]).values_list("pk", "alias_of")
    owners: dict[object, int] = {pk: alias_of or pk for pk, alias_of in ids}
    owners |= _external_owners(refs)
    by_id = known.in_bulk(set(owners.values()))
    by_name = known_by_name(known, [ref.name for ref in refs if ref.name])
    return _matching(refs, {key: by_id[pk] for key, pk in owners.items() if pk in by_id}, by_name)


def _external_owners(refs: Sequence[PlayerRef]) -> dict[object, int]:
    uids = [external_parts(ref.external_id)[1] for ref in refs if ref.external_id]
    return (
        {(each.provider, each.uid): each.player_id for each in ExternalId.objects.filter(uid__in=uids)} if uids else {}
    )


def _matching(
    refs: Sequence[PlayerRef], by_id: Mapping[Any, Player], by_name: Mapping[str, Player]
) -> list[Player | None]:
    def player(ref: PlayerRef) -> Player | None:
        if key := ref.id or (ref.external_id and external_parts(ref.external_id)):
            return by_id.get(key)
        return by_name.get(name_key(str(ref)))

    return list(map(player, refs))


def external_parts(text: str) -> tuple[str, str]:
    provider, _colon, uid = text.partition(":")
    return provider.lower(), uid
