"""The manifest and icons that make the site an app, and what the app needs while there is no signal."""

import re
from typing import Any

from django.contrib.auth.decorators import login_required
from django.http import Http404, HttpRequest, HttpResponse, JsonResponse
from django.middleware.csrf import get_token
from django.template.loader import render_to_string
from django.urls import path, reverse
from django.views.decorators.cache import cache_control, never_cache
from django.views.decorators.http import require_safe

from league.core.models import Competition
from league.core.queries.club import current_club
from league.core.rules.colours import light_shades
from league.core.views.access import page
from league.home_screen.forms import BlankReportForm
from league.home_screen.icons import ICONS, draw_icon
from league.home_screen.queries import likely_competitions, likely_players
from league.infra.environment import version
from league.infra.tasks import DAY, HOUR
from league.reporting.queries.opponents import Recent, recent_matches
from league.reporting.queries.reporters import Reporter
from league.reporting.views.form import fixture_choices, needs_fixture

ASSET = re.compile(r'<(?:link|script|img)\b[^>]*?\b(?:href|src)="(/[^"]*)"')


@require_safe
@cache_control(max_age=HOUR)
def manifest(request: HttpRequest) -> HttpResponse:
    club = current_club()
    colour = light_shades(club.colour).brand
    icons = [
        {"src": _icon_url(name), "sizes": f"{each.size}x{each.size}", "type": "image/png", "purpose": each.purpose}
        for name, each in ICONS.items()
        if each.purpose
    ]
    app = {
        **dict.fromkeys(["id", "start_url", "scope"], reverse("home")),
        **dict.fromkeys(["name", "short_name"], club.name),
        **dict.fromkeys(["theme_color", "background_color"], colour),
        "display": "standalone",
        "icons": icons,
    }
    return JsonResponse(app, content_type="application/manifest+json")


@require_safe
@cache_control(max_age=DAY)
def icon(request: HttpRequest, name: str) -> HttpResponse:
    if name not in ICONS:
        raise Http404
    return HttpResponse(draw_icon(current_club(), ICONS[name]), content_type="image/png")


@require_safe
@cache_control(private=True, max_age=HOUR)
def service_worker(request: HttpRequest) -> HttpResponse:
    """A browser installs it afresh when it changes, as it does with the release and with the offline page's files."""
    site = {
        "version": version(),
        "offline": reverse("offline"),
        "assets": sorted(set(ASSET.findall(_offline_page()))),
        "signOut": [reverse("account_logout"), reverse("admin:logout")],
        "icon": _icon_url("small"),
    }
    script = render_to_string("home_screen/service_worker.html", {"site": JsonResponse(site).text})
    return HttpResponse(script, content_type="text/javascript")


@require_safe
@cache_control(no_cache=True)
def offline(request: HttpRequest) -> HttpResponse:
    return HttpResponse(_offline_page())


@require_safe
@never_cache
def session(request: HttpRequest) -> HttpResponse:
    """A script asks this before it sends or erases anything, since the page that it runs in may be old."""
    return JsonResponse({"who": str(request.user.pk or ""), "token": get_token(request)})


@never_cache
@login_required
@page
def forms(request: HttpRequest) -> HttpResponse:
    """The user's blank reporting forms, which their phone may show for as long as a session lasts."""
    reporter = Reporter(request.user)
    blanks = filter(None, (_blank(request, each, reporter) for each in likely_competitions(reporter)))
    html = render_to_string("home_screen/forms.html", {"blanks": blanks, "selves": reporter.selves})
    return JsonResponse({"who": str(request.user.pk), "html": html, "seconds": request.session.get_expiry_age()})


def _blank(request: HttpRequest, competition: Competition, reporter: Reporter) -> dict[str, Any] | None:
    if needs_fixture(competition, reporter):
        fixtures = fixture_choices(request, competition, reporter)["fixtures"]
        return {"form": BlankReportForm(competition, Recent([], [])), "fixtures": fixtures} if fixtures else None
    recent = recent_matches(competition, reporter.player_in(competition))
    return {"form": BlankReportForm(competition, recent), "players": likely_players(competition, reporter, recent)}


def _offline_page() -> str:
    """Without the request, so that the copy on a phone says nothing of who was signed in."""
    return render_to_string("home_screen/offline.html")


def _icon_url(name: str) -> str:
    return reverse("app-icon", args=[name], query={"v": current_club().version})


urlpatterns = [
    path("manifest.webmanifest", manifest, name="manifest"),
    path("icons/<slug:name>.png", icon, name="app-icon"),
    # A service worker sees only the addresses below its own.
    path("service-worker.js", service_worker, name="service-worker"),
    path("offline/", offline, name="offline"),
    path("offline/session/", session, name="offline-session"),
    path("offline/forms/", forms, name="offline-forms"),
]
