"""The demo's guide, and its buttons. On any other site these addresses do not exist."""

from collections.abc import Callable

from django.contrib import auth, messages
from django.core.exceptions import MiddlewareNotUsed, PermissionDenied
from django.db import transaction
from django.http import Http404, HttpRequest, HttpResponse
from django.shortcuts import redirect, render
from django.urls import path, reverse
from django.views.decorators.cache import never_cache
from django.views.decorators.http import require_POST, require_safe

from league.core.views.access import visible_to
from league.demo import access
from league.demo.access import Role
from league.demo.guide import Scene, prepare, still_there, suggestions
from ratings.errors import Refused

View = Callable[[HttpRequest], HttpResponse]
# It says that the guide has been seen, and holds any key. A session would not outlast a change of role.
COOKIE = "demo"


def open_on_guide(get_response: View) -> View:
    """Middleware that takes a first visit from the home page to the guide."""
    if not access.is_open():
        raise MiddlewareNotUsed

    def middleware(request: HttpRequest) -> HttpResponse:
        is_first = request.path == "/" and COOKIE not in request.COOKIES and "Referer" not in request.headers
        return redirect("demo") if is_first else get_response(request)

    return middleware


@require_safe
@never_cache
def guide(request: HttpRequest) -> HttpResponse:
    if not access.is_open():
        raise Http404
    given = request.GET.get("key")
    key = given if given and access.admits(given) else request.COOKIES.get(COOKIE, "seen")
    response = redirect("demo") if given else _render_guide(request, is_admitted=access.admits(key))
    response.set_cookie(COOKIE, key, httponly=True, samesite="Lax", secure=request.is_secure())
    return response


def _render_guide(request: HttpRequest, *, is_admitted: bool) -> HttpResponse:
    competitions = visible_to(request).in_bulk([scene.slug for scene in Scene], field_name="slug")
    offered = suggestions().values()
    scenes = [(scene, competitions.get(scene.slug), [s for s in offered if s.scene is scene]) for scene in Scene]
    return render(request, "demo/guide.html", {"scenes": scenes, "is_admitted": is_admitted})


@require_POST
def enter(request: HttpRequest, name: str) -> HttpResponse:
    """Sign in for a role, or for the suggestion of this name."""
    if not access.is_open():
        raise Http404
    if not access.admits(request.COOKIES.get(COOKIE, "")):
        raise PermissionDenied
    suggestion = suggestions().get(name)
    if not (suggestion or name in tuple(Role)):
        raise Http404
    role = suggestion.role if suggestion else Role(name)
    try:
        with transaction.atomic():
            user = still_there(access.demo_accounts().filter(username=role.username).first())
            address = prepare(suggestion) if suggestion else reverse("admin:index" if user.is_staff else "home")
    except Refused as refusal:
        messages.error(request, str(refusal))
        return redirect("demo")
    if request.user != user:
        auth.login(request, user)
    return redirect(address)


urlpatterns = [path("demo/", guide, name="demo"), path("demo/<slug:name>/", enter, name="enter-demo")]
