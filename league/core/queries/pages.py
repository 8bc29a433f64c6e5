"""What every page asks: whether its visitor may see it, and what belongs in their header."""

from collections.abc import Sequence
from typing import Any

from django.contrib.auth.models import AnonymousUser, User
from django.db.models import Exists, OuterRef, QuerySet

from league.core import hooks
from league.core.models import Competition
from league.core.queries.competitions import revision_key
from league.core.queries.permissions import Visitor, managed_competitions, takes_part, visible_competitions
from league.infra.db.prepared import prepared


def find_visible(user: Visitor, view_tokens: Sequence[str], slug: str) -> Competition | None:
    """Look a competition up in `visible_competitions`."""
    return _visible.first(user, view_tokens, slug)


@prepared
def _visible(user: Visitor, view_tokens: Sequence[str], slug: str) -> QuerySet[Competition]:
    return visible_competitions(user, view_tokens).filter(slug=slug).order_by()


def find_managed(user: Visitor, slug: str) -> Competition | None:
    return _managed.first(user, slug)


@prepared
def _managed(user: Visitor, slug: str) -> QuerySet[Competition]:
    return managed_competitions(user).filter(slug=slug).order_by()


def latest_competitions(
    user: Visitor, view_tokens: Sequence[str], running: int, finished: int
) -> list[list[Competition]]:
    """So many of the visible ones that are open, and of those that are finished, each with the newest first."""
    wanted = (Competition.Status.OPEN, range(running)), (Competition.Status.FINISHED, range(finished))
    return _latest.each((user, view_tokens, status, places) for status, places in wanted)


@prepared
def _latest(user: Visitor, view_tokens: Sequence[str], status: str, places: range) -> QuerySet[Competition]:
    moment = "-opened_at" if status == Competition.Status.OPEN else "-finished_at"
    visible = visible_competitions(user, view_tokens).filter(status=status)
    return visible.select_related("owed").order_by(moment, "-pk")[: places.stop]


def sees_in_a_competition(user: Visitor, view_tokens: Sequence[str], player: int) -> bool:
    """Whether the player takes part in any of `visible_competitions`."""
    return bool(_appearance(user, view_tokens, player))


@prepared
def _appearance(user: Visitor, view_tokens: Sequence[str], player: int) -> QuerySet[Competition, Any]:
    found = visible_competitions(user, view_tokens).filter(takes_part(competition=OuterRef("pk"), player=player))
    return found.order_by().values_list("pk")[:1]


def public_key(slug: str, address: str) -> str | None:
    """The cache key for a whole response about a competition, or `None` if strangers may not see it."""
    version = _public_version.first(slug)
    return revision_key(version[0], *version[1:], address) if version else None


@prepared
def _public_version(slug: str) -> QuerySet[Competition, Any]:
    public = visible_competitions(AnonymousUser()).filter(slug=slug)
    return public.order_by().values_list("view_token", "pk", "revision", "status")


def header_of(user: User) -> dict[str, Any]:
    """Whether the user `organises` a competition, and each feature's `header_facts`, in one query."""
    return _header.first(user) or {}


@prepared
def _header(user: User) -> QuerySet[User, Any]:
    facts: dict[str, Any] = {"organises": Exists(managed_competitions(user))}
    for more in hooks.header_facts(user):
        facts |= more
    return User.objects.filter(pk=user.pk).values(**facts)
