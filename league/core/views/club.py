"""The club's colours and logo. They are public, since the sign-in page shows them."""

from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect
from django.urls import path, re_path
from django.utils.cache import patch_cache_control
from django.views.decorators.http import require_safe

from league.core.queries.club import Look, logo_image, stored_club
from league.infra.db.reads import snapshot

YEAR = 365 * 24 * 60 * 60


@require_safe
def colours(request: HttpRequest, colour: str) -> HttpResponse:
    """It needs no database, so the page that reports an outage has them too."""
    return _kept(Look(colour=f"#{colour}").stylesheet, "text/css")


@require_safe
def logo(request: HttpRequest, token: str) -> HttpResponse:
    with snapshot():
        club = stored_club()
        return _kept(logo_image(), "image/png") if token == club.logo_token else redirect(club.logo_url)


def _kept(content: str | bytes | None, content_type: str) -> HttpResponse:
    response = HttpResponse(content, content_type)
    patch_cache_control(response, public=True, max_age=YEAR, immutable=True)
    return response


urlpatterns = [
    re_path(r"^club/(?P<colour>[0-9a-f]{6})\.css$", colours, name="club-colours"),
    path("club/<slug:token>.png", logo, name="club-logo"),
]
