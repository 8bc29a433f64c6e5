"""How every page finds out what its visitor may see."""

import secrets
from collections.abc import Callable
from contextlib import nullcontext
from datetime import timedelta
from functools import wraps
from typing import Any, NamedTuple

from django.contrib.messages.storage.cookie import CookieStorage
from django.db.models import QuerySet
from django.http import Http404, HttpRequest, HttpResponse
from django.shortcuts import redirect
from django.utils.cache import patch_cache_control
from django.views.decorators.cache import never_cache
from django.views.decorators.http import require_safe

from league.core.models import Competition, Event
from league.core.queries.links import NO_SOURCES, Counting, Sources, shown_sources
from league.core.queries.pages import find_visible, public_key
from league.core.queries.permissions import behind_link, visible_competitions
from league.core.queries.results import Listed
from league.infra.cache import kept_by
from league.infra.db.prepared import reading_once
from league.infra.db.reads import snapshot
from league.infra.text import hashed

View = Callable[..., HttpResponse]

VIEW_TOKENS = "view_tokens"
MOST_VIEW_TOKENS = 50


class KindPages(NamedTuple):
    """What an unrated kind of competition shows in place of a ladder's pages. Its views add it to `KIND_PAGES`."""

    standings: Callable[[HttpRequest, Competition], HttpResponse]
    rules: Callable[[HttpRequest, Competition], HttpResponse]
    tv_screen: Callable[[Competition, str, int, list[Listed]], tuple[str, int]]
    match_context: Callable[[Competition, Event], dict[str, Any]]


KIND_PAGES: dict[str, KindPages] = {}
"""By the competition's mode."""


class DeviceCookie:
    """Recognises the browser of a visitor who has no account, without giving them a session."""

    def __init__(self, request: HttpRequest, name: str) -> None:
        self._name, self._is_secure = name, request.is_secure()
        self._secret = request.COOKIES.get(name) or secrets.token_urlsafe()
        self.device = hashed(self._secret)
        """What is stored in place of the cookie."""

    def set_on(self, response: HttpResponse, lasts: timedelta, path: str = "/") -> None:
        response.set_cookie(
            self._name, self._secret, lasts, path=path, secure=self._is_secure, httponly=True, samesite="Lax"
        )


def view_tokens(request: HttpRequest) -> list[str]:
    """The tokens of the view links that this visitor has followed."""
    return list(request.session.get(VIEW_TOKENS, ()))


def visible_to(request: HttpRequest) -> QuerySet[Competition]:
    return visible_competitions(request.user, view_tokens(request))


def visible_sources(request: HttpRequest, ladder: Competition) -> Sources:
    return shown_sources(ladder, visible_to(request)) if ladder.linked_counts else NO_SOURCES


def counting_for(request: HttpRequest, competition: Competition) -> Counting | None:
    """The context of `core/parts/counting.html`."""
    is_linked = competition.counts_for_id or competition.linked_counts
    return Counting.of(competition, visible_to(request)) if is_linked else None


def visible_competition(request: HttpRequest, slug: str) -> Competition:
    """A private competition gets the same 404 as one that does not exist."""
    competition = find_visible(request.user, view_tokens(request), slug)
    if competition is None:
        raise Http404
    return competition


def page(view: View) -> View:
    """Decorate a read-only view, so that it runs in one database snapshot. It must render its own response."""

    @require_safe
    @wraps(view)
    def reading(request: HttpRequest, *args: Any, **kwargs: Any) -> HttpResponse:
        # Loading the user can rewrite their session, which a snapshot may not do.
        bool(request.user)
        with snapshot(), reading_once():
            response = view(request, *args, **kwargs)
        patch_cache_control(response, private=True, no_cache=True)
        return response

    return reading


def form_page(view: View) -> View:
    """Decorate a view that writes only when it is posted to."""

    @wraps(view)
    def serving(request: HttpRequest, *args: Any, **kwargs: Any) -> HttpResponse:
        with reading_once() if request.method == "GET" else nullcontext():
            return view(request, *args, **kwargs)

    return serving


def competition_page(view: View) -> View:
    """A `page` that is given the visible competition in place of the address's `slug`."""

    @page
    @wraps(view)
    def loading(request: HttpRequest, slug: str, **kwargs: Any) -> HttpResponse:
        return view(request, visible_competition(request, slug), **kwargs)

    return loading


def cached_for_strangers(view: View) -> View:
    """Share a public competition's whole page between visitors who have no session and no message to be shown."""

    def key(request: HttpRequest, slug: str) -> str | None:
        is_stranger = not request.session.session_key and CookieStorage.cookie_name not in request.COOKIES
        return public_key(slug, request.get_full_path()) if is_stranger and request.method == "GET" else None

    return kept_by(key, {"Cache-Control": "private, no-cache", "Vary": "Cookie"})(view)


@require_safe
@never_cache
def view_link(request: HttpRequest, token: str) -> HttpResponse:
    if not (linked := follow_link(request, token)):
        raise Http404
    latest = latest_season(request, linked)
    return redirect("tv", latest.slug) if "tv" in request.GET else redirect(latest)


def follow_link(request: HttpRequest, token: str) -> Competition | None:
    """The session stores a view link's token, so replacing the link shuts out everyone who used it."""
    if (linked := linked_by(token)) and token not in (tokens := view_tokens(request)):
        request.session[VIEW_TOKENS] = [*tokens, token][-MOST_VIEW_TOKENS:]
    return linked


def linked_by(token: str) -> Competition | None:
    """The latest season that a view link opens. Its play-offs are of another kind, and have a tab there."""
    opened = behind_link(token)
    first = opened.first()
    return first and opened.filter(mode=first.mode).last()


def latest_season(request: HttpRequest, competition: Competition) -> Competition:
    """The newest of this season and those after it that the visitor can see."""
    return latest_among(visible_to(request), competition) if competition.is_finished else competition


def latest_among(visible: QuerySet[Competition], competition: Competition) -> Competition:
    while competition.is_finished and (successor := visible.filter(predecessor=competition).last()):
        competition = successor
    return competition
