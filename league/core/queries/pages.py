"""What every page asks: whether its visitor may see it, and what belongs in their header.

Each statement is built once for each sort of visitor, because building one takes longer than the rest of the page.
"""

from collections.abc import Sequence
from functools import cache
from typing import Any

from django.contrib.auth.models import AnonymousUser, User
from django.db import DEFAULT_DB_ALIAS
from django.db.models import Exists, OuterRef, QuerySet

from league.core import hooks
from league.core.models import Competition
from league.core.queries.competitions import revision_key
from league.core.queries.permissions import Visitor, managed_competitions, takes_part, visible_competitions
from league.infra.db.reads import Prepared

# The number must be one that an id could be, or Django would leave the condition out.
ANY_USER, ANY_PLAYER, ANY_SLUG = 2**31 - 2, 2**31 - 3, "<slug>"
FIELDS = tuple(field.attname for field in Competition._meta.concrete_fields)


def find_visible(user: Visitor, view_tokens: Sequence[str], slug: str) -> Competition | None:
    """Look a competition up in `visible_competitions`."""
    tokens = _named(view_tokens)
    row = _visible(FIELDS, user.is_active, user.is_superuser, *tokens).first(user=user.pk, slug=slug, **tokens)
    return Competition.from_db(DEFAULT_DB_ALIAS, FIELDS, row) if row else None


def sees_in_a_competition(user: Visitor, view_tokens: Sequence[str], player: int) -> bool:
    """Whether the player takes part in any of `visible_competitions`."""
    tokens = _named(view_tokens)
    return bool(_appearances(user.is_active, user.is_superuser, *tokens).first(user=user.pk, player=player, **tokens))


def public_key(slug: str, address: str) -> str | None:
    """The cache key for a whole response about a competition, or `None` if strangers may not see it."""
    version = _visible(("view_token", "pk", "revision", "status"), False, False).first(slug=slug)
    return revision_key(version[0], *version[1:], address) if version else None


def header_of(user: User) -> dict[str, Any]:
    """Whether the user `organises` a competition, and each feature's `header_facts`, in one query."""
    names, query = _header(user.is_superuser)
    return dict(zip(names, query.first(user=user.pk) or (), strict=False))


@cache
def _visible(fields: tuple[str, ...], is_signed_in: bool, is_superuser: bool, *token_names: str) -> Prepared:
    visible, stand_ins = _visible_to_any(is_signed_in, is_superuser, token_names)
    return Prepared(visible.filter(slug=ANY_SLUG).values_list(*fields), slug=ANY_SLUG, **stand_ins)


@cache
def _appearances(is_signed_in: bool, is_superuser: bool, *token_names: str) -> Prepared:
    visible, stand_ins = _visible_to_any(is_signed_in, is_superuser, token_names)
    found = visible.filter(takes_part(competition=OuterRef("pk"), player=ANY_PLAYER))
    return Prepared(found.values_list("pk")[:1], player=ANY_PLAYER, **stand_ins)


def _visible_to_any(
    is_signed_in: bool, is_superuser: bool, token_names: Sequence[str]
) -> tuple[QuerySet[Competition], dict[str, object]]:
    user = User(pk=ANY_USER, is_superuser=is_superuser) if is_signed_in else AnonymousUser()
    tokens = {name: f"<{name}>" for name in token_names}
    return visible_competitions(user, tokens.values()).order_by(), {"user": ANY_USER, **tokens}


def _named(view_tokens: Sequence[str]) -> dict[str, str]:
    return {f"token{number}": token for number, token in enumerate(view_tokens)}


@cache
def _header(is_superuser: bool) -> tuple[list[str], Prepared]:
    user = User(pk=ANY_USER, is_superuser=is_superuser)
    facts: dict[str, Any] = {"organises": Exists(managed_competitions(user))}
    for more in hooks.header_facts(user):
        facts |= more
    return list(facts), Prepared(User.objects.filter(pk=ANY_USER).values_list(*facts.values()), user=ANY_USER)
