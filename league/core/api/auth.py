"""The API authenticates by token only. It ignores cookies, so another site cannot forge a request."""

import json
from collections.abc import Callable
from contextlib import suppress
from typing import Annotated

from django.conf import settings
from django.contrib.auth.models import AnonymousUser, User
from django.db import transaction
from django.http import HttpRequest
from django.utils.translation import gettext as _
from ninja import Header
from ninja.errors import AuthenticationError
from ninja.security import HttpBearer

from league.core.api.schemas import T
from league.core.queries.permissions import Visitor, holder_of, token_works
from league.core.services.locks import SentTwice, submit_once

IdempotencyKey = Annotated[
    str | None,
    Header(
        alias="Idempotency-Key",
        min_length=1,
        max_length=255,
        description="Sending the same request under the same key again changes nothing.",
    ),
]


class BearerToken(HttpBearer):
    """Sets `request.user`. A token that does not work is refused, even where none was needed."""

    def __call__(self, request: HttpRequest) -> Visitor:
        user = super().__call__(request) if "HTTP_AUTHORIZATION" in request.META else AnonymousUser()
        if user is None:
            message = _("This token is wrong or revoked, or was not sent as “Bearer TOKEN”.")
            if settings.STAFF_TWO_FACTOR:
                message += " " + _("An organiser's token works only once they have set up two-factor sign-in.")
            raise AuthenticationError(message=message)
        request.user = user
        return user if request.method == "GET" else account(request)

    def authenticate(self, request: HttpRequest, token: str) -> User | None:
        return holder_of(token.strip())


def may_read_public(request: HttpRequest) -> bool:
    """A cheap check that allows a cached answer. If it says no, `BearerToken` makes the real decision."""
    header = request.META.get("HTTP_AUTHORIZATION")
    return header is None or (header.startswith("Bearer ") and token_works(header.removeprefix("Bearer ")))


def account(request: HttpRequest) -> User:
    if isinstance(request.user, User):
        return request.user
    raise AuthenticationError(message=_("This needs a token. Send it as “Authorization: Bearer TOKEN”."))


def once(request: HttpRequest, key: str | None, create: Callable[[], T]) -> T:
    """Look names up inside `create`, so that a repeat still succeeds after someone has been renamed."""
    if key is None:
        return create()
    content = json.dumps([request.path, request.GET.dict(), _body_of(request)], sort_keys=True)
    return submit_once(f"api:{account(request).pk}:{key}", content, create)


def unless_repeated(request: HttpRequest, key: str | None, write: Callable[[], T]) -> T | None:
    """Do all of a write that makes no event, or none of it. A repeat does nothing, and gets `None`."""
    with suppress(SentTwice), transaction.atomic():
        return once(request, key, write)
    return None


def _body_of(request: HttpRequest) -> object:
    """A call that takes no body has not had it checked, and is told from others at its address by its method."""
    try:
        return json.loads(request.body)
    except (ValueError, RecursionError):
        return request.method
