from functools import lru_cache

from django.conf import settings
from django.contrib.auth import BACKEND_SESSION_KEY, HASH_SESSION_KEY, SESSION_KEY
from django.contrib.auth.models import User
from django.contrib.messages.storage.cookie import CookieStorage
from django.contrib.sessions.backends.db import SessionStore
from django.core.cache import caches
from django.http import HttpRequest
from django.utils.crypto import constant_time_compare

from league.core.queries.competitions import revision_key
from league.core.queries.readers import Reader, sight_of, stored_session
from league.core.views.access import VIEW_TOKENS
from league.infra.cache import View, kept_by

RECENT_VISITORS = 1000
LONGEST_SESSION_KEY = 40


def kept_whole(view: View) -> View:
    """Share a competition's whole page between those who may see it and have the same links in their header.

    The page must hold nothing else about its visitor. Whoever cannot be vouched for here gets the view itself.
    """
    return kept_by(_key, {"Cache-Control": "private, no-cache", "Vary": "Cookie"})(view)


def _key(request: HttpRequest, slug: str) -> str | None:
    # Messages that do not fit in their cookie go on in the session, but never start there.
    if request.method != "GET" or CookieStorage.cookie_name in request.COOKIES:
        return None
    session_key = request.session.session_key
    reader = _reader(session_key) if session_key else Reader()
    if reader is None:
        return None
    sight = sight_of(slug, reader)
    if sight is None:
        # Their session may have changed since it was read.
        caches["readers"].delete(reader.key)
        return None
    # As `django.contrib.auth.get_user` has it: changing a password signs its other sessions out.
    if reader.user_id is not None and not constant_time_compare(reader.auth_hash, _auth_hash(sight.password_hash)):
        return None
    return revision_key(*sight.version, sight.header, request.get_full_path())


def _reader(session_key: str) -> Reader | None:
    """Remembering it is safe, since `sight_of` checks that the session still says the same."""
    if not session_key.isalnum() or len(session_key) > LONGEST_SESSION_KEY:
        return None
    reader: Reader | None = caches["readers"].get(session_key)
    if reader is None and (stored := stored_session(session_key)):
        session = SessionStore().decode(stored)
        user_id = int(session[SESSION_KEY]) if SESSION_KEY in session else None
        if user_id is not None and session.get(BACKEND_SESSION_KEY) not in settings.AUTHENTICATION_BACKENDS:
            return None
        reader = Reader(session_key, stored, user_id, session.get(VIEW_TOKENS, ()), session.get(HASH_SESSION_KEY, ""))
        caches["readers"].set(session_key, reader)
    return reader


@lru_cache(RECENT_VISITORS)
def _auth_hash(password_hash: str) -> str:
    return User(password=password_hash).get_session_auth_hash()
