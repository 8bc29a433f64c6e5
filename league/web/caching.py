"""Every write raises its competition's revision, so nothing cached is ever invalidated: it is just not asked for."""

from collections.abc import Callable
from functools import wraps
from typing import TypeVar, cast

from django.conf import settings
from django.contrib.messages.storage.cookie import CookieStorage
from django.core.cache import caches
from django.core.cache.utils import make_template_fragment_key
from django.http import HttpRequest, HttpResponse
from django.utils import timezone
from django.utils.translation import get_language

from league.models import Competition
from league.queries.versions import version_of
from league.web.access import View

T = TypeVar("T")


def remembered(competition: Competition, make: Callable[[], T], *parts: object) -> T:
    """What `make` gives for this revision, today. It must be the same for everyone who may see the competition."""
    return cast(T, caches["pages"].get_or_set(_key(competition.view_token, competition.revision, *parts), make))


def same_for_strangers(view: View) -> View:
    """Keep a competition's whole page for visitors with no session and no messages, who all get the same one.

    Only what the view itself gave such a visitor is kept, so a private competition never is.
    """

    @wraps(view)
    def cached(request: HttpRequest, slug: str) -> HttpResponse:
        is_stranger = request.COOKIES.keys().isdisjoint([settings.SESSION_COOKIE_NAME, CookieStorage.cookie_name])
        if not (is_stranger and request.method == "GET" and (version := version_of(slug))):
            return view(request, slug=slug)
        key = _key(*version, request.get_full_path())
        if kept := caches["pages"].get(key):
            return HttpResponse(kept, headers={"Cache-Control": "private, no-cache", "Vary": "Cookie"})
        response = view(request, slug=slug)
        if response.status_code == 200 and not request.META.get("CSRF_COOKIE_NEEDS_UPDATE"):
            caches["pages"].set(key, response.content)
        return response

    return cached


def _key(view_token: str, revision: int, *parts: object) -> str:
    """The token stands for the competition because, unlike an id, no other competition can ever have had it."""
    return make_template_fragment_key(view_token, (revision, timezone.localdate(), get_language(), *parts))
