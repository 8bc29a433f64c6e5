from functools import wraps

from django.conf import settings
from django.contrib.auth import BACKEND_SESSION_KEY, HASH_SESSION_KEY, SESSION_KEY
from django.contrib.auth.models import User
from django.contrib.messages.storage.cookie import CookieStorage
from django.core.cache import caches
from django.http import HttpRequest, HttpResponse
from django.utils.crypto import constant_time_compare

from league.queries.readers import sight_of, stored_session
from league.queries.remembering import revision_key
from league.web.access import VIEW_TOKENS, View

# The cache counts entries, not bytes, and any query string makes a new one. A large bracket runs to a megabyte.
LARGEST_PAGE_KEPT = 200_000


def kept_whole(view: View) -> View:
    """Share a competition's whole page between those who may see it and have the same links in their header.

    The page must hold nothing else about its visitor. Whoever cannot be vouched for here gets the view itself.
    """

    @wraps(view)
    def cached(request: HttpRequest, slug: str) -> HttpResponse:
        key = _key(request, slug)
        if key and (kept := caches["pages"].get(key)):
            return HttpResponse(kept, headers={"Cache-Control": "private, no-cache", "Vary": "Cookie"})
        response = view(request, slug=slug)
        is_fit = response.status_code == 200 and len(response.content) <= LARGEST_PAGE_KEPT
        # Their header may have changed while the page was being made.
        if key and is_fit and not request.META.get("CSRF_COOKIE_NEEDS_UPDATE") and key == _key(request, slug):
            caches["pages"].set(key, response.content)
        return response

    return cached


def _key(request: HttpRequest, slug: str) -> str | None:
    # Messages that do not fit in their cookie go on in the session, but never start there.
    if request.method != "GET" or CookieStorage.cookie_name in request.COOKIES:
        return None
    session = {}
    if session_key := request.session.session_key:
        stored = stored_session(session_key) if session_key.isalnum() else None
        if stored is None:
            return None
        session = request.session.decode(stored)
    user_id = int(session[SESSION_KEY]) if SESSION_KEY in session else None
    sight = sight_of(slug, user_id, session.get(VIEW_TOKENS, ()))
    if sight is None or (user_id is not None and not _is_current(session, sight.password_hash)):
        return None
    return revision_key(*sight.version, sight.header, request.get_full_path())


def _is_current(session: dict[str, str], password_hash: str) -> bool:
    """As `django.contrib.auth.get_user` has it: changing a password signs its other sessions out."""
    expected = User(password=password_hash).get_session_auth_hash()
    is_backend_known = session.get(BACKEND_SESSION_KEY) in settings.AUTHENTICATION_BACKENDS
    return is_backend_known and constant_time_compare(session.get(HASH_SESSION_KEY, ""), expected)
