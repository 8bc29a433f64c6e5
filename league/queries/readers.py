"""All that a kept page depends on. It is read afresh for every request."""

from collections.abc import Sequence
from functools import cache
from typing import Any, NamedTuple

from django.contrib.auth.models import AnonymousUser, User
from django.contrib.sessions.models import Session
from django.db.models import Exists, Func, QuerySet, Subquery
from django.db.models.functions import Now

from league.db.prepared import Prepared
from league.queries.access import managed_competitions, selves_query, visible_competitions
from league.queries.inbox import to_confirm
from league.queries.queues.finding import visible_queues

VERSION = ("view_token", "revision", "visibility", "status")
# Stand-ins. The number must be one that an id could be, or Django would leave the condition out.
USER, SESSION, SLUG = 2**31 - 2, "<session>", "<slug>"


class Sight(NamedTuple):
    """Two visitors whose `version` and `header` are equal get the same page."""

    version: tuple[Any, ...]
    header: tuple[Any, ...] = ()
    password_hash: str = ""


def stored_session(key: str) -> str | None:
    row = _sessions().first(key=key)
    return row[0] if row else None


def sight_of(slug: str, user_id: int | None = None, view_tokens: Sequence[str] = ()) -> Sight | None:
    """`None` unless they may see it. Also for a site administrator, whose rights are not worked out this way."""
    tokens = {f"token{number}": token for number, token in enumerate(view_tokens)}
    row = _sights(user_id is not None, *tokens).first(slug=slug, user=user_id, **tokens)
    if row is None or user_id is None:
        return Sight(row) if row else None
    *version, password_hash, is_staff, organises, sees_queues, waiting = row
    return Sight(tuple(version), (bool(is_staff or organises), bool(sees_queues), waiting), password_hash)


@cache
def _sessions() -> Prepared:
    current = Session.objects.filter(pk=SESSION, expire_date__gt=Now())
    return Prepared(current.values_list("session_data"), key=SESSION)


@cache
def _sights(is_signed_in: bool, *token_names: str) -> Prepared:
    user, tokens = User(pk=USER), {name: f"<{name}>" for name in token_names}
    competition = visible_competitions(user if is_signed_in else AnonymousUser(), tokens.values()).filter(slug=SLUG)
    if not is_signed_in:
        return Prepared(competition.order_by().values_list(*VERSION), slug=SLUG, **tokens)
    account: QuerySet = User.objects.filter(pk=USER, is_active=True, is_superuser=False)
    facts = (
        Subquery(account.values("password")),
        Subquery(account.values("is_staff")),
        Exists(managed_competitions(user)),
        Exists(visible_queues(user).filter(active=True)),
        Subquery(to_confirm(user, selves_query(user)).values_list(Func("pk", function="COUNT"))),
    )
    sight = competition.filter(Exists(account)).order_by().values_list(*VERSION, *facts)
    return Prepared(sight, slug=SLUG, user=USER, **tokens)
