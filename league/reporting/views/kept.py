"""Results that a phone kept while it had no signal. A script sends them to the form that they were typed into.

It adds `_entered_by`, which is a user's id or empty, and `_waited`, in seconds. It gets JSON in place of a page.
A page that is still trying its own form again sends the id in the header `Entered-By`, and gets a page.
"""

from collections.abc import Callable
from datetime import datetime, timedelta
from functools import wraps
from typing import Any

from django.core.exceptions import PermissionDenied
from django.http import Http404, HttpRequest, HttpResponse, JsonResponse
from django.utils.timezone import localtime
from django.utils.translation import gettext as _

from league.core.models import Event
from league.core.services.locks import submitted
from league.infra.deadlines import arrived_at
from league.infra.rate_limits import TooOften
from league.infra.text import is_id
from league.reporting.queries.reports import sides_in_words
from ratings.errors import Refused

View = Callable[..., HttpResponse]

LONGEST_WAIT = timedelta(days=3650)


def is_kept(request: HttpRequest) -> bool:
    return "_entered_by" in request.POST and "key" in request.POST


def entered_at(request: HttpRequest) -> datetime | None:
    """The phone says how long ago, so its clock need not be right."""
    if not is_id(waited := request.POST.get("_waited", "")):
        return None
    return arrived_at() - timedelta(seconds=min(int(waited), LONGEST_WAIT.total_seconds()))


def submission_key(request: HttpRequest, key: str) -> str:
    """Each opening of the form has its own key, so a rematch with the same score is a new match."""
    return f"report:{request.user.pk}:{request.path}:{key}"


def stored(match: Event) -> HttpResponse:
    return JsonResponse({"state": "sent", "note": sides_in_words(match.sides, match.competition.ruleset.scoring)})


def takes_kept_results(view: View) -> View:
    """Turn whatever else the view makes of a kept result into a refusal, or into a status that means “later”."""

    @wraps(view)
    def serve(request: HttpRequest, **kwargs: Any) -> HttpResponse:
        sender = str(request.user.pk or "")
        if sender and request.headers.get("Entered-By", sender) != sender:
            raise PermissionDenied
        if not is_kept(request):
            return view(request, **kwargs)
        if request.POST["_entered_by"] != sender:
            return HttpResponse(status=401)
        try:
            response = view(request, **kwargs)
        except TooOften:
            return HttpResponse(status=429)
        except Refused as refusal:
            return _refusal(request, str(refusal))
        except Http404:
            return _closed(request)
        return response if isinstance(response, JsonResponse) or response.status_code == 429 else _closed(request)

    return serve


def _closed(request: HttpRequest) -> HttpResponse:
    # It may have got through before the form closed, and only the answer was lost. The match may be hidden by now.
    if submitted(submission_key(request, request.POST["key"])):
        return JsonResponse({"state": "sent", "note": ""})
    why = _("The competition has finished, the match was called off, or you can no longer report in it.")
    return _refusal(request, why)


def _refusal(request: HttpRequest, reason: str) -> HttpResponse:
    """`when` fills in the form's time, for whoever opens the result again to correct it."""
    moment, when = entered_at(request), {}
    if moment and not request.POST.get("played_at_0"):
        when = {"played_at_0": f"{localtime(moment):%Y-%m-%d}", "played_at_1": f"{localtime(moment):%H:%M}"}
    return JsonResponse({"state": "refused", "note": reason, "when": when})
