"""Only a token says who is asking. Cookies count for nothing, so no request can be forged from another site."""

from django.contrib.auth.models import AnonymousUser, User
from django.http import HttpRequest
from django.utils.translation import gettext as _
from ninja.errors import AuthenticationError
from ninja.security import HttpBearer

from league.queries.access import Visitor
from league.queries.api_tokens import holder_of, token_works


class BearerToken(HttpBearer):
    """Sets `request.user`. A token that does not work is refused, even where none was needed."""

    def __call__(self, request: HttpRequest) -> Visitor:
        user = super().__call__(request) if "HTTP_AUTHORIZATION" in request.META else AnonymousUser()
        if user is None:
            raise AuthenticationError(message=_("This token is wrong or revoked, or was not sent as “Bearer TOKEN”."))
        request.user = user
        return user if request.method == "GET" else account(request)

    def authenticate(self, request: HttpRequest, token: str) -> User | None:
        return holder_of(token.strip())


def may_read_public(request: HttpRequest) -> bool:
    """A quick yes, for a cached answer. After a no, `BearerToken` has the last word."""
    header = request.META.get("HTTP_AUTHORIZATION")
    return header is None or (header.startswith("Bearer ") and token_works(header.removeprefix("Bearer ")))


def account(request: HttpRequest) -> User:
    if isinstance(request.user, User):
        return request.user
    raise AuthenticationError(message=_("This needs a token. Send it as “Authorization: Bearer TOKEN”."))
