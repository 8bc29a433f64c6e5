from collections.abc import Sequence
from typing import Any

from django.db.models import QuerySet

from league.core.models import Player
from league.core.queries.directory import Directory
from league.core.queries.pages import sees_in_a_competition
from league.core.queries.permissions import Visitor, selves_of, visible_competitions
from league.core.queries.profiles import appearing_in
from league.infra.db.prepared import prepared
from league.pictures.models import Picture


def image_of(player: Player) -> bytes | None:
    """A square WebP of 256 pixels, or `None` if they have no picture. It does not check who may see it."""
    return _image(player.pk, player.picture) if player.picture else None


def visible_image(user: Visitor, view_tokens: Sequence[str], pk: int, token: str) -> bytes | None:
    """A picture is for those who can open its owner's page or look them up. Nearly all pass the first, quick test."""
    if not (image := _image(pk, token)):
        return None
    may_see = (
        sees_in_a_competition(user, view_tokens, pk)
        or Player.objects.filter(appearing_in(visible_competitions(user, view_tokens)), members=pk).exists()
        or pk in selves_of(user)
        or Directory(user).players.filter(pk=pk).exists()
    )
    return image if may_see else None


def own_players(user: Visitor) -> list[Player]:
    """Those whose pictures a user may change from their account: their own player, and then their teams."""
    return list(Player.objects.filter(pk__in=selves_of(user), alias_of=None).order_by("is_team", "key"))


def _image(pk: int, token: str) -> bytes | None:
    image = _shown_image.first(pk, token)
    return bytes(image) if image else None


@prepared
def _shown_image(player: int, token: str) -> QuerySet[Picture, Any]:
    return Picture.objects.filter(player=player, token=token, player__picture=token).values_list("image", flat=True)
