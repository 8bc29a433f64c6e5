"""What happens around every endpoint: checks on the request, a rate limit and, for reads, a snapshot."""

from collections.abc import Callable
from functools import wraps
from typing import Any, TypeVar

import msgspec
from allauth.account.adapter import get_adapter
from django.db import DatabaseError
from django.http import HttpRequest, HttpResponse
from django.urls import reverse
from django.utils.translation import gettext as _
from django.views.decorators.csrf import csrf_exempt
from ninja.parser import Parser

from league.core.api.bots import ActingFor
from league.core.api.errors import error, server_failure
from league.infra.db.reads import snapshot
from league.infra.rate_limits import Limit, LocalLimit
from ratings.errors import Refused

MOST_BYTES = 256 * 1024
DEEPEST = 10

View = Callable[..., HttpResponse]
Endpoint = TypeVar("Endpoint", bound=Callable[..., Any])

READS = LocalLimit("API reads", 12_000, 60)
WRITES = Limit("API writes", 12_000, 60)

_only_reading: set[Callable[..., Any]] = set()


def checked_envelope(view: View) -> View:
    @wraps(view)
    def checking(request: HttpRequest, **parameters: Any) -> HttpResponse:
        try:
            response = _fault_in(request) or view(request, **parameters)
        except DatabaseError as failure:
            # Looking for a cached answer happens outside Ninja's own handlers.
            response = server_failure(request, failure)
        if response.status_code == 405:
            allowed = response["Allow"]
            response = error(405, _("This address takes only %(methods)s.") % {"methods": allowed})
            response["Allow"] = allowed
        response.headers.setdefault("Cache-Control", "private, no-cache")
        return response

    return checking


@csrf_exempt
def no_such_address(request: HttpRequest) -> HttpResponse:
    message = _("The API has no such address, and none that ends in a slash. They are listed at %(docs)s.")
    return error(404, message % {"docs": reverse("api:openapi-view")})


class BoundedParser(Parser):
    """Unlike the standard library, msgspec refuses NaN and broken Unicode."""

    def parse_body(self, request: HttpRequest) -> Any:
        try:
            body = msgspec.json.decode(request.body)
        except (msgspec.DecodeError, UnicodeError, RecursionError) as problem:
            raise Refused(_("The body cannot be read as JSON: %(problem)s.") % {"problem": problem}) from None
        _check(body, DEEPEST)
        return body

    def parse_querydict(self, data: Any, list_fields: list[str], request: HttpRequest) -> dict[str, Any]:
        parsed = super().parse_querydict(data, list_fields, request)
        _check(parsed, DEEPEST)
        return parsed


def _fault_in(request: HttpRequest) -> HttpResponse | None:
    length = request.META.get("CONTENT_LENGTH") or "0"
    if "HTTP_TRANSFER_ENCODING" in request.META or not length.isdecimal():
        return error(411, _("Send the body with a Content-Length."))
    if int(length) > MOST_BYTES:
        return error(413, _("A body can have at most %(limit)s bytes.") % {"limit": f"{MOST_BYTES:,}"})
    return None


def _check(value: object, depth: int) -> None:
    if isinstance(value, str) and "\x00" in value:
        raise Refused(_("Text cannot contain a NUL character."))
    if isinstance(value, dict | list):
        if not depth:
            raise Refused(_("The body can be nested at most %(limit)s deep.") % {"limit": DEEPEST})
        for each in value.values() if isinstance(value, dict) else value:
            _check(each, depth - 1)


def writes_nothing(endpoint: Endpoint) -> Endpoint:
    """Mark a POST endpoint as read-only, so that it is treated like a GET."""
    _only_reading.add(endpoint)
    return endpoint


def operation(endpoint: Callable[..., Any]) -> Callable[..., Any]:
    """The answer is rendered after the snapshot has ended, so it should hold no queryset."""

    @wraps(endpoint)
    def running(request: HttpRequest, **parameters: Any) -> Any:
        takes_acting = any(isinstance(each, ActingFor) for each in parameters.values())
        # Refuse the parameter. Ignoring it would run the call with the organiser's rights instead of the player's.
        if not takes_acting and not request.GET.keys().isdisjoint(ActingFor.model_fields):
            raise Refused(_("This cannot be done for another player."))
        if request.method == "GET" or endpoint in _only_reading:
            READS.spend(request.user.pk or get_adapter().get_client_ip(request))
            with snapshot():
                return endpoint(request, **parameters)
        WRITES.spend(request.user.pk)
        return endpoint(request, **parameters)

    return running
