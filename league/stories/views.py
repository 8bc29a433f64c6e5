"""A competition's stories, its weeks and its recaps, and a reader's choice about the digest."""

from datetime import date
from typing import cast

from django.contrib.auth.decorators import login_required
from django.contrib.auth.models import User
from django.http import Http404, HttpRequest, HttpResponse
from django.shortcuts import get_object_or_404, redirect, render
from django.urls import include, path
from django.utils import timezone
from django.utils.crypto import constant_time_compare
from django.views.decorators.cache import never_cache
from django.views.decorators.csrf import csrf_exempt

from league.core.models import Competition, Player
from league.core.queries.permissions import selves_of
from league.core.rules.scales import rating_chart
from league.core.views.access import competition_page, visible_to
from league.stories.models import Digest, Week
from league.stories.queries.awards import awards_in, honours
from league.stories.queries.recaps import entrants_of, has_week, player_recap, season_recap, week_of, week_recap
from league.stories.services.digests import choose_digest, stop_secret, wants_digest

AWARDS_SHOWN, WEEKS_SHOWN = 12, 8


@competition_page
def stories(request: HttpRequest, competition: Competition) -> HttpResponse:
    context = {
        "competition": competition,
        "awards": honours(awards_in(competition, visible_to(request)), [competition], AWARDS_SHOWN),
        "weeks": Week.objects.filter(competition=competition).order_by("-monday")[:WEEKS_SHOWN],
        "has_digest": request.user.is_authenticated and Digest.objects.filter(competition=competition).exists(),
    }
    return render(request, "stories/stories.html", context)


@competition_page
def week(request: HttpRequest, competition: Competition, day: str) -> HttpResponse:
    """Any day leads to its week."""
    try:
        monday = week_of(date.fromisoformat(day))
    except ValueError:
        raise Http404 from None
    if not has_week(monday):
        raise Http404
    if day != str(monday):
        return redirect("week", competition.slug, monday)
    mondays = Week.objects.filter(competition=competition).order_by("monday").values_list("monday", flat=True)
    context = {
        "competition": competition,
        "week": week_recap(competition, monday, visible_to(request)),
        "is_current": monday == week_of(timezone.localdate()),
        "earlier": mondays.filter(monday__lt=monday).last(),
        "later": mondays.filter(monday__gt=monday).first(),
    }
    return render(request, "stories/week.html", context)


@competition_page
def recap(request: HttpRequest, competition: Competition) -> HttpResponse:
    own = entrants_of(competition).filter(pk__in=selves_of(request.user)).order_by("is_team", "pk").first()
    context = {"competition": competition, "recap": season_recap(competition, visible_to(request))}
    return render(request, "stories/recap.html", context | {"own": own})


@competition_page
def recap_of_player(request: HttpRequest, competition: Competition, pk: int) -> HttpResponse:
    asked = get_object_or_404(Player.objects.select_related("alias_of"), pk=pk)
    player = asked.alias_of or asked
    if not entrants_of(competition).filter(pk=player.pk).exists():
        raise Http404
    if asked != player:
        return redirect("player-recap", competition.slug, player.pk)
    context: dict[str, object] = {"competition": competition, "player": player}
    if found := player_recap(competition, player, visible_to(request)):
        windowed = found.profile.matches < found.row.state.played
        context |= {"recap": found, "row": found.row, "profile": found.profile, "windowed": windowed}
        context["chart"] = rating_chart(found.profile.readings)
    return render(request, "stories/player_recap.html", context)


@never_cache
@login_required
def digest(request: HttpRequest) -> HttpResponse:
    return _digest_choice(request, cast(User, request.user), needs_token=True)


# The secret is the proof, and the link is often opened in a mail app that keeps no cookies.
@csrf_exempt
@never_cache
def stop_digest(request: HttpRequest, user: int, secret: str) -> HttpResponse:
    """It takes a press of a button, because mail scanners follow every link."""
    owner = get_object_or_404(User, pk=user, is_active=True)
    if not constant_time_compare(secret, stop_secret(owner)):
        raise Http404
    return _digest_choice(request, owner, needs_token=False)


def _digest_choice(request: HttpRequest, user: User, *, needs_token: bool) -> HttpResponse:
    if request.method == "POST":
        choose_digest(user, wanted="resume" in request.POST)
        return redirect(request.path)
    return render(request, "stories/digest.html", {"is_on": wants_digest(user), "needs_token": needs_token})


competition_patterns = [
    path("stories/", stories, name="stories"),
    path("weeks/<slug:day>/", week, name="week"),
    path("recap/", recap, name="recap"),
    path("recap/<int:pk>/", recap_of_player, name="player-recap"),
]

urlpatterns = [
    path("competitions/<slug:slug>/", include(competition_patterns)),
    path("digest/", digest, name="digest"),
    path("digest/<int:user>/<slug:secret>/", stop_digest, name="stop-digest"),
]
