"""How every page finds out what its visitor may see."""

from collections.abc import Callable
from functools import wraps
from typing import Any

from django.contrib.auth.models import AnonymousUser
from django.db.models import QuerySet
from django.http import HttpRequest, HttpResponse
from django.shortcuts import get_object_or_404, redirect
from django.utils.cache import patch_cache_control
from django.views.decorators.cache import never_cache
from django.views.decorators.http import require_safe

from league.core.models import Competition
from league.core.queries.permissions import visible_competitions
from league.core.queries.view_links import behind_link
from league.infra.db.reads import snapshot

View = Callable[..., HttpResponse]

VIEW_TOKENS = "view_tokens"
MOST_VIEW_TOKENS = 50


def view_tokens(request: HttpRequest) -> list[str]:
    """Of the view links that this visitor has followed."""
    return list(request.session.get(VIEW_TOKENS, ()))


def visible_to(request: HttpRequest) -> QuerySet[Competition]:
    return visible_competitions(request.user, view_tokens(request))


def visible_competition(request: HttpRequest, slug: str) -> Competition:
    """A private competition gets the same 404 as one that does not exist."""
    # Most visits are to public competitions, and working out a user's own rights costs more than a cached page.
    public = visible_competitions(AnonymousUser()).filter(slug=slug).first()
    return public or get_object_or_404(visible_to(request), slug=slug)


def page(view: View) -> View:
    """A view that only reads, and sees one revision throughout. It must render its own response."""

    @require_safe
    @wraps(view)
    def reading(request: HttpRequest, *args: Any, **kwargs: Any) -> HttpResponse:
        # Loading the user can rewrite their session, which a snapshot may not do.
        bool(request.user)
        with snapshot():
            response = view(request, *args, **kwargs)
        patch_cache_control(response, private=True, no_cache=True)
        return response

    return reading


def competition_page(view: View) -> View:
    """A `page` that is given the visible competition in place of the address's `slug`."""

    @page
    @wraps(view)
    def loading(request: HttpRequest, slug: str, **kwargs: Any) -> HttpResponse:
        return view(request, visible_competition(request, slug), **kwargs)

    return loading


@require_safe
@never_cache
def view_link(request: HttpRequest, token: str) -> HttpResponse:
    """The session keeps the token itself, so replacing a link shuts out everyone who followed the old one."""
    opened = behind_link(token)
    first = get_object_or_404(opened[:1])
    _keep_token(request, token)
    # Play-offs are of another kind than the seasons, and have a tab there.
    latest = latest_season(request, opened.filter(mode=first.mode).last() or first)
    return redirect("tv", latest.slug) if "tv" in request.GET else redirect(latest)


def latest_season(request: HttpRequest, competition: Competition) -> Competition:
    """The newest of this season and those after it that the visitor can see."""
    while competition.is_finished and (successor := visible_to(request).filter(predecessor=competition).last()):
        competition = successor
    return competition


def _keep_token(request: HttpRequest, token: str) -> None:
    tokens = view_tokens(request)
    if token not in tokens:
        request.session[VIEW_TOKENS] = [*tokens, token][-MOST_VIEW_TOKENS:]
