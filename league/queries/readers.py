"""All that a kept page depends on, for a visitor with a session. It is read afresh for every request."""

from collections.abc import Sequence
from functools import cache
from typing import Any, NamedTuple

from django.contrib.auth.models import AnonymousUser, User
from django.contrib.sessions.models import Session
from django.db.models import Exists, Func, QuerySet, Subquery
from django.db.models.functions import Now

from league.db.prepared import Prepared
from league.models import Match, Queue
from league.queries.access import managed_competitions, selves_query, visible_competitions
from league.queries.inbox import to_confirm
from league.queries.queues.finding import visible_queues
from league.queries.versions import SLUG, VERSION

# Stand-ins. The number must be one that an id could be, or Django would leave the condition out.
USER, SESSION = 2**31 - 2, "<session>"


class Sight(NamedTuple):
    """Two visitors whose `version` and `header` are equal get the same page."""

    version: tuple[Any, ...]
    header: tuple[Any, ...] = ()
    password_hash: str = ""


def stored_session(key: str) -> str | None:
    row = _sessions().first({SESSION: key})
    return row[0] if row else None


def sight_of(slug: str, user_id: int | None, view_tokens: Sequence[str]) -> Sight | None:
    """`None` unless they may see it. Also for a site administrator, whose rights are not worked out this way."""
    values: dict[object, object] = {USER: user_id, SLUG: slug}
    values.update(zip(_stand_ins(len(view_tokens)), view_tokens, strict=True))
    row = _sights(user_id is not None, len(view_tokens)).first(values)
    if row is None or user_id is None:
        return Sight(row) if row else None
    *version, password_hash, is_staff, organises, any_queue, any_reported = row
    # Most sites have no queue, and most of the time no result is waiting.
    sees_queues = bool(any_queue and _queues().first(values))
    (waiting,) = (any_reported and _waiting().first(values)) or (0,)
    return Sight(tuple(version), (bool(is_staff or organises), sees_queues, waiting), password_hash)


def _stand_ins(count: int) -> list[str]:
    return [f"<token {number}>" for number in range(count)]


@cache
def _sessions() -> Prepared:
    return Prepared(Session.objects.filter(pk=SESSION, expire_date__gt=Now()).values_list("session_data"))


@cache
def _sights(is_signed_in: bool, tokens: int) -> Prepared:
    user = User(pk=USER) if is_signed_in else AnonymousUser()
    competition = visible_competitions(user, _stand_ins(tokens)).filter(slug=SLUG)
    if not is_signed_in:
        return Prepared(competition.values_list(*VERSION))
    account: QuerySet = User.objects.filter(pk=USER, is_active=True, is_superuser=False)
    facts = (
        Subquery(account.values("password")),
        Subquery(account.values("is_staff")),
        Exists(managed_competitions(user)),
        Exists(Queue.objects.filter(active=True)),
        Exists(Match.objects.filter(Match.pending(Match.Status.REPORTED))),
    )
    return Prepared(competition.filter(Exists(account)).values_list(*VERSION, *facts))


@cache
def _queues() -> Prepared:
    return Prepared(visible_queues(User(pk=USER)).filter(active=True).values_list("pk")[:1])


@cache
def _waiting() -> Prepared:
    user = User(pk=USER)
    return Prepared(to_confirm(user, selves_query(user)).values_list(Func("pk", function="COUNT")))
