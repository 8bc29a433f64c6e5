"""Showing a form again, with what has changed, when it comes from a page that is out of date."""

from collections.abc import Callable
from functools import wraps
from typing import Any

from django.forms import BaseForm
from django.http import HttpRequest, HttpResponse
from django.utils.translation import gettext as _

from league.forms.staleness import Facts, Overtaken, overtaken

REFUSAL = "league.refusal"
"""In `request.META`: the view is running a second time, only to show its form with this message."""


class _Stale(Exception):
    def __init__(self, found: Overtaken) -> None:
        self.found = found


def may_save(request: HttpRequest) -> bool:
    return request.method == "POST" and REFUSAL not in request.META


def require_current(request: HttpRequest, facts: Facts, *forms: BaseForm) -> None:
    """Call before saving. If the page was out of date, the view starts again, and `may_save` is then false."""
    if may_save(request) and (found := overtaken(request.POST, facts, *forms)):
        raise _Stale(found)


def shows_stale_pages_again(view: Callable[..., HttpResponse]) -> Callable[..., HttpResponse]:
    @wraps(view)
    def serve(request: HttpRequest, *args: Any, **kwargs: Any) -> HttpResponse:
        try:
            return view(request, *args, **kwargs)
        except _Stale as stale:
            message, data = stale.found
            data.pop("_save", None)
            request.POST = data  # type: ignore[assignment]
            advice = _("Your own changes are still here. Check them, then go on.")
            request.META[REFUSAL] = f"{message} {advice}"
            return view(request, *args, **kwargs)

    return serve
