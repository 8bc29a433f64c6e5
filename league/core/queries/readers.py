"""All that a kept page depends on. It is read afresh for every request, nearly always in one query."""

from collections.abc import Sequence
from functools import cache
from typing import Any, NamedTuple

from django.contrib.auth.models import AnonymousUser, User
from django.contrib.sessions.models import Session
from django.db.models import BooleanField, Exists, ExpressionWrapper, Func, OuterRef, Q, QuerySet, Subquery
from django.db.models.functions import Now

from league.core.queries.permissions import managed_competitions, selves_query, visible_competitions
from league.infra.db.reads import Prepared
from league.queues.models import Queue
from league.queues.queries.permissions import visible_queues
from league.reporting.queries.inbox import asked_of, reported_of, to_confirm

VERSION = ("view_token", "pk", "revision", "visibility", "status")
# The number must be one that an id could be, or Django would leave the condition out.
STAND_INS: dict[str, Any] = {"user": 2**31 - 2, "slug": "<slug>", "key": "<key>", "stored": "<stored>"}


class Reader(NamedTuple):
    """What a session said of its visitor when it was `stored` under `key`. By default, someone with no session."""

    key: str = ""
    stored: str = ""
    user_id: int | None = None
    view_tokens: Sequence[str] = ()
    auth_hash: str = ""


class Sight(NamedTuple):
    """Two visitors whose `version` and `header` are equal get the same page."""

    version: tuple[Any, ...]
    header: tuple[Any, ...] = ()
    password_hash: str = ""


def stored_session(key: str) -> str | None:
    return Session.objects.filter(pk=key).values_list("session_data", flat=True).first()


def sight_of(slug: str, reader: Reader) -> Sight | None:
    """`None` unless they may see it, and their session is as it was.

    Also for a site administrator, whose rights are not worked out this way.
    """
    tokens = {f"token{number}": token for number, token in enumerate(reader.view_tokens)}
    query = _sights(bool(reader.key), reader.user_id is not None, *tokens)
    row = query.first(slug=slug, key=reader.key, stored=reader.stored, user=reader.user_id, **tokens)
    if row is None or reader.user_id is None:
        return Sight(row) if row else None
    *version, password_hash, is_staff, organises, sees_queues, waiting, depends_on_others = row
    if password_hash is None:
        return None
    if depends_on_others:
        sees_queues, waiting = _links().first(user=reader.user_id) or (False, 0)
    return Sight(tuple(version), (bool(is_staff or organises), bool(sees_queues), waiting), password_hash)


@cache
def _sights(has_session: bool, is_signed_in: bool, *token_names: str) -> Prepared:
    user, tokens = User(pk=STAND_INS["user"]), {name: f"<{name}>" for name in token_names}
    visible = visible_competitions(user if is_signed_in else AnonymousUser(), tokens.values())
    competition = visible.filter(slug=STAND_INS["slug"]).order_by()
    if has_session:
        same = Session.objects.filter(pk=STAND_INS["key"], session_data=STAND_INS["stored"], expire_date__gt=Now())
        competition = competition.filter(Exists(same))
    if not is_signed_in:
        return Prepared(competition.values_list(*VERSION), **STAND_INS, **tokens)
    account: QuerySet = User.objects.filter(pk=user.pk, is_active=True, is_superuser=False)
    # What they may see of other competitions is costly to ask, and seldom matters to their header.
    this, queues, selves = OuterRef("pk"), Queue.objects.filter(active=True), selves_query(user)
    queue_here = Exists(queues.filter(Q(competition=this) | Q(competition=None)))
    reported_elsewhere = Exists(reported_of(selves).exclude(competition=this))
    facts = (
        Subquery(account.values("password")),
        Subquery(account.values("is_staff")),
        Exists(managed_competitions(user)),
        queue_here,
        _count(asked_of(user, selves).filter(competition=this)),
        ExpressionWrapper(reported_elsewhere | (Exists(queues) & ~queue_here), BooleanField()),
    )
    return Prepared(competition.values_list(*VERSION, *facts), **STAND_INS, **tokens)


@cache
def _links() -> Prepared:
    user = User(pk=STAND_INS["user"])
    sees_queues = Exists(visible_queues(user).filter(active=True))
    waiting = _count(to_confirm(user, selves_query(user)))
    return Prepared(User.objects.filter(pk=user.pk).values_list(sees_queues, waiting), **STAND_INS)


def _count(rows: QuerySet) -> Subquery:
    return Subquery(rows.values_list(Func("pk", function="COUNT")))
