from functools import wraps

from django.conf import settings
from django.contrib.messages.storage.cookie import CookieStorage
from django.core.cache import caches
from django.http import HttpRequest, HttpResponse

from league.queries.remembering import revision_key
from league.queries.versions import version_of
from league.web.access import View

# The cache counts entries, not bytes, and any query string makes a new one. A large bracket runs to a megabyte.
LARGEST_PAGE_KEPT = 200_000


def same_for_strangers(view: View) -> View:
    """Keep a competition's whole page for visitors with no session and no messages, who all get the same one.

    Only what the view itself gave such a visitor is kept, so a private competition never is.
    """

    @wraps(view)
    def cached(request: HttpRequest, slug: str) -> HttpResponse:
        is_stranger = request.COOKIES.keys().isdisjoint([settings.SESSION_COOKIE_NAME, CookieStorage.cookie_name])
        if not (is_stranger and request.method == "GET" and (version := version_of(slug))):
            return view(request, slug=slug)
        key = revision_key(*version, request.get_full_path())
        if kept := caches["pages"].get(key):
            return HttpResponse(kept, headers={"Cache-Control": "private, no-cache", "Vary": "Cookie"})
        response = view(request, slug=slug)
        is_small = len(response.content) <= LARGEST_PAGE_KEPT
        if response.status_code == 200 and is_small and not request.META.get("CSRF_COOKIE_NEEDS_UPDATE"):
            caches["pages"].set(key, response.content)
        return response

    return cached
