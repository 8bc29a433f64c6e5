"""Fixtures as a calendar feed. A calendar app has no session, so it reaches a private one through the view link."""

from datetime import UTC, time, timedelta
from functools import partial
from urllib.parse import urlsplit

from django.conf import settings
from django.http import Http404, HttpRequest, HttpResponse
from django.shortcuts import get_object_or_404
from django.urls import reverse
from django.utils import timezone
from icalendar import Calendar, Event

from league.models import Competition, Player
from league.queries.remembering import remembered
from league.queries.reporters import is_staff_of
from league.queries.tournaments.rounds import Engagement, stages
from league.queries.tournaments.state import Tournament
from league.queries.view_links import behind_link, held_token, withheld_from
from league.rules.ids import is_id
from league.web.access import competition_page, page, view_tokens

LENGTH = timedelta(hours=1)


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


def feed_address(request: HttpRequest, competition: Competition, player: Player | None) -> str:
    """The view link is shown only to those who have it already. Others get an address that needs their session."""
    query = {"player": player.pk} if player else {}
    token = held_token(competition, view_tokens(request))
    if is_staff_of(request.user, competition) and not withheld_from(request.user, competition):
        token = competition.view_token
    if token and not competition.is_public:
        return reverse("calendar-by-link", args=[token], query={"competition": competition.pk, **query})
    return reverse("calendar", args=[competition.slug], query=query)


def _response(request: HttpRequest, competition: Competition) -> HttpResponse:
    if competition.is_rated:
        raise Http404
    player = request.GET.get("player")
    text = remembered(competition, partial(_calendar, competition, player), "calendar", player)
    return HttpResponse(text, "text/calendar; charset=utf-8")


def _calendar(competition: Competition, player: str | None) -> bytes:
    calendar = Calendar(version="2.0", prodid="-//Ladderhouse//Fixtures//EN")
    calendar.add("x-wr-calname", competition.name)
    tournament = Tournament(competition)
    if player is not None and not is_id(player):
        raise Http404
    for stage in stages(tournament, None if player is None else int(player)):
        for each in stage.engagements:
            if each.game.starts_at and not tournament.is_forfeited(each.game):
                calendar.add_component(_entry(each, f"{competition.name}, {stage.title}"))
    return bytes(calendar.to_ical())


def _entry(engagement: Engagement, description: str) -> Event:
    game, home, away = engagement[:3]
    start, entry = timezone.localtime(game.starts_at), Event()
    entry.add("uid", f"match-{game.id}@{urlsplit(settings.SITE_URL).hostname}")
    entry.add("dtstamp", timezone.now())
    if start.time() == time.min:
        entry.add("dtstart", start.date())
    else:
        entry.add("dtstart", start.astimezone(UTC))
        entry.add("duration", LENGTH)
    between = "–" if home.score is None else f"{home.score}–{away.score}"
    entry.add("summary", f"{home.name} {between} {away.name}")
    entry.add("description", description)
    entry.add("url", f"{settings.SITE_URL}{reverse('match', args=[game.id])}")
    return entry
