"""Every mistake is answered with `{"detail": "its cause"}`."""

import logging
from http import HTTPStatus
from typing import Any

from django.core.exceptions import PermissionDenied, SuspiciousOperation
from django.core.signals import got_request_exception
from django.http import Http404, HttpRequest, HttpResponse, JsonResponse
from django.utils.translation import gettext as _
from ninja import NinjaAPI
from ninja.errors import HttpError, ValidationError

from league.core.services.external_ids import Taken
from league.infra.db.diagnosis import RETRY_AFTER_SECONDS, describe, diagnose
from league.infra.rate_limits import TooOften
from ratings.errors import NotAllowed, Outdated, Refused

logger = logging.getLogger(__name__)

STATUSES: dict[type[Exception], int] = {
    SuspiciousOperation: 400,
    NotAllowed: 403,
    PermissionDenied: 403,
    Http404: 404,
    Outdated: 409,
    Taken: 409,
    Refused: 422,
    TooOften: 429,
}
MOST_PROBLEMS_NAMED = 10
ERROR_RESPONSE = {
    "description": "A mistake, with its cause",
    "content": {
        "application/json": {
            "schema": {"type": "object", "properties": {"detail": {"type": "string"}}, "required": ["detail"]}
        }
    },
}


def error(status: int, detail: str) -> HttpResponse:
    return JsonResponse(
        {"detail": detail}, status=status, headers={"WWW-Authenticate": "Bearer"} if status == 401 else {}
    )


def add_error_handlers(api: NinjaAPI) -> None:
    for kind in STATUSES:
        api.add_exception_handler(kind, _refusal)
    api.add_exception_handler(HttpError, _http_error)
    api.add_exception_handler(ValidationError, _invalid)
    api.add_exception_handler(Exception, server_failure)


def _refusal(request: HttpRequest, refusal: Any) -> HttpResponse:
    status = next(STATUSES[kind] for kind in type(refusal).__mro__ if kind in STATUSES)
    response = error(status, str(refusal) or HTTPStatus(status).phrase)
    if isinstance(refusal, TooOften):
        response["Retry-After"] = refusal.retry_after
    return response


def _http_error(request: HttpRequest, failure: Any) -> HttpResponse:
    # Ninja replaces whatever the parser says with words of its own.
    return error(failure.status_code, str(failure.__cause__ or failure))


def _invalid(request: HttpRequest, failure: Any) -> HttpResponse:
    return error(422, " ".join(map(_problem, failure.errors[:MOST_PROBLEMS_NAMED])))


def _problem(problem: dict[str, Any]) -> str:
    source, *path = problem["loc"]
    # A body's path starts with the name of the view's parameter, which means nothing to the sender.
    where = ".".join(map(str, path[1:] if source == "body" else path)) or source
    return f"{where}: {problem['msg'].removeprefix('Value error, ').rstrip('.')}."


def server_failure(request: HttpRequest, failure: Any) -> HttpResponse:
    if outage := diagnose(failure):
        logger.error("The API failed to answer %r. %s", request.path, describe(failure))
        response = error(503, _("%(cause)s Try again later.") % {"cause": outage.cause})
        response["Retry-After"] = RETRY_AFTER_SECONDS
        return response
    got_request_exception.send(None, request=request)
    logger.error("The API failed to answer %r.", request.path, exc_info=failure)
    return error(500, _("Something went wrong on the server. It has been logged."))
