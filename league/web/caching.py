from functools import lru_cache
from typing import Any

from django.conf import settings
from django.contrib.auth import BACKEND_SESSION_KEY, HASH_SESSION_KEY, SESSION_KEY
from django.contrib.auth.models import User
from django.contrib.messages.storage.cookie import CookieStorage
from django.contrib.sessions.backends.db import SessionStore
from django.http import HttpRequest
from django.utils.crypto import constant_time_compare

from league.keeping import View, kept_by
from league.queries.readers import sight_of, stored_session
from league.queries.remembering import revision_key
from league.web.access import VIEW_TOKENS

RECENT_VISITORS = 1000


def kept_whole(view: View) -> View:
    """Share a competition's whole page between those who may see it and have the same links in their header.

    The page must hold nothing else about its visitor. Whoever cannot be vouched for here gets the view itself.
    """
    return kept_by(_key, {"Cache-Control": "private, no-cache", "Vary": "Cookie"})(view)


def _key(request: HttpRequest, slug: str) -> str | None:
    # Messages that do not fit in their cookie go on in the session, but never start there.
    if request.method != "GET" or CookieStorage.cookie_name in request.COOKIES:
        return None
    session = {}
    if session_key := request.session.session_key:
        stored = stored_session(session_key) if session_key.isalnum() else None
        if stored is None:
            return None
        session = _decoded(stored)
    user_id = int(session[SESSION_KEY]) if SESSION_KEY in session else None
    sight = sight_of(slug, user_id, session.get(VIEW_TOKENS, ()))
    if sight is None or (user_id is not None and not _is_current(session, sight.password_hash)):
        return None
    return revision_key(*sight.version, sight.header, request.get_full_path())


def _is_current(session: dict[str, str], password_hash: str) -> bool:
    """As `django.contrib.auth.get_user` has it: changing a password signs its other sessions out."""
    is_backend_known = session.get(BACKEND_SESSION_KEY) in settings.AUTHENTICATION_BACKENDS
    return is_backend_known and constant_time_compare(session.get(HASH_SESSION_KEY, ""), _auth_hash(password_hash))


@lru_cache(RECENT_VISITORS)
def _decoded(stored: str) -> dict[str, Any]:
    return SessionStore().decode(stored)


@lru_cache(RECENT_VISITORS)
def _auth_hash(password_hash: str) -> str:
    return User(password=password_hash).get_session_auth_hash()
