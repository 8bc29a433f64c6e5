"""Serving a picture, and changing one's own or one's team's."""

from typing import cast

from django.contrib import messages
from django.contrib.auth.decorators import login_required
from django.contrib.auth.models import User
from django.http import Http404, HttpRequest, HttpResponse
from django.shortcuts import redirect, render
from django.urls import path
from django.utils.cache import patch_cache_control, patch_vary_headers
from django.views.decorators.cache import never_cache
from django.views.decorators.http import require_safe

from league.core.queries.permissions import holder_of
from league.core.views.access import view_tokens
from league.infra.text import LARGEST_ID
from league.pictures.forms import PictureForm
from league.pictures.queries import own_players, visible_image

KEPT_SECONDS = 7 * 24 * 60 * 60


@require_safe
def picture(request: HttpRequest, pk: int, token: str) -> HttpResponse:
    """Only the visitor's own browser may keep it, and only until they sign out. The API's tokens work here too."""
    secret = request.headers.get("Authorization", "").partition(" ")[2]
    user = (secret and holder_of(secret)) or request.user
    if pk > LARGEST_ID or not (image := visible_image(user, view_tokens(request), pk, token)):
        raise Http404
    response = HttpResponse(image, "image/webp")
    patch_cache_control(response, private=True, max_age=KEPT_SECONDS, immutable=True)
    patch_vary_headers(response, ["Cookie", "Authorization"])
    return response


@never_cache
@login_required
def change_picture(request: HttpRequest, pk: int) -> HttpResponse:
    player = next((each for each in own_players(request.user) if each.pk == pk), None)
    if player is None:
        raise Http404
    form = PictureForm(request, player)
    if done := form.save(cast(User, request.user)):
        messages.success(request, done)
        return redirect(request.path)
    return render(request, "pictures/change.html", {"player": player, "form": form})


urlpatterns = [
    path("pictures/<int:pk>/<slug:token>.webp", picture, name="picture"),
    path("accounts/pictures/<int:pk>/", change_picture, name="change-picture"),
]
