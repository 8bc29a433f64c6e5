"""Fixtures as a calendar feed. A calendar app has no session, so a private one's address holds a secret."""

from collections.abc import Callable
from functools import partial
from typing import NamedTuple, cast

from django.conf import settings
from django.contrib import messages
from django.contrib.auth.decorators import login_required
from django.contrib.auth.models import User
from django.http import Http404, HttpRequest, HttpResponse
from django.shortcuts import get_object_or_404, redirect
from django.urls import reverse
from django.utils.crypto import constant_time_compare
from django.utils.translation import gettext as _
from django.views.decorators.http import require_POST

from league.core.models import Competition, Player
from league.core.queries.competitions import cached_by_revision
from league.core.queries.permissions import behind_link, can_see, held_token, visible_competitions
from league.core.views.access import competition_page, page, view_tokens
from league.infra.text import is_id
from league.tournaments.queries.calendars import calendar_of, calendar_secret
from league.tournaments.services.fixtures import replace_calendar_secret
from ratings.errors import Refused

ICALENDAR = "text/calendar; charset=utf-8"


class Feed(NamedTuple):
    path: str
    secret: str = ""
    """If the address is the user's own."""

    @property
    def address(self) -> str:
        return f"{settings.SITE_URL}{self.path}"

    @property
    def webcal(self) -> str:
        return f"webcal://{self.address.partition('://')[2]}"


@competition_page
def feed(request: HttpRequest, competition: Competition) -> HttpResponse:
    return _response(request, competition)


@page
def feed_by_link(request: HttpRequest, token: str) -> HttpResponse:
    """The link opens a whole run of seasons. Unless the address names one, it means the first."""
    opened = behind_link(token)
    if (pk := request.GET.get("competition")) is not None:
        opened = opened.filter(pk=pk) if is_id(pk) else opened.none()
    return _response(request, get_object_or_404(opened[:1]))


@page
def own_feed(request: HttpRequest, pk: int, user: int, secret: str) -> HttpResponse:
    """It shows what its owner could see at this moment."""
    owner = get_object_or_404(User, pk=user)
    competition = get_object_or_404(visible_competitions(owner), pk=pk)
    if not constant_time_compare(secret, calendar_secret(competition, owner)):
        raise Http404
    return _response(request, competition)


@login_required
@require_POST
def replace_address(request: HttpRequest, slug: str) -> HttpResponse:
    competition = get_object_or_404(visible_competitions(request.user), slug=slug)
    replace_secret(request, partial(replace_calendar_secret, competition))
    return redirect(reverse("fixtures", args=[slug], query=request.GET))


def replace_secret(request: HttpRequest, replace: Callable[[User, str], None]) -> None:
    """`replace` is given the user, and the secret that their page showed."""
    try:
        replace(cast(User, request.user), request.POST.get("secret", ""))
    except Refused as refusal:
        messages.warning(request, str(refusal))
    else:
        messages.success(request, _("The old calendar address has stopped working. Subscribe again with the new one."))


def feed_for(request: HttpRequest, competition: Competition, player: Player | None) -> Feed:
    """The address at which this visitor's calendar app can fetch it."""
    query, user = {"player": player.pk} if player else {}, request.user
    if not competition.is_public:
        if isinstance(user, User) and can_see(user, competition):
            secret = calendar_secret(competition, user)
            return Feed(reverse("own-calendar", args=[competition.pk, user.pk, secret], query=query), secret)
        if token := held_token(competition, view_tokens(request)):
            return Feed(reverse("calendar-by-link", args=[token], query={"competition": competition.pk, **query}))
    return Feed(reverse("calendar", args=[competition.slug], query=query))


def _response(request: HttpRequest, competition: Competition) -> HttpResponse:
    player = request.GET.get("player")
    if not competition.is_tournament or not (player is None or is_id(player)):
        raise Http404
    make = partial(calendar_of, competition, None if player is None else int(player))
    return HttpResponse(cached_by_revision(competition, make, "calendar", player), ICALENDAR)
