from typing import Any

from django.http import Http404, HttpRequest, HttpResponse
from django.shortcuts import get_object_or_404, redirect, render
from django.utils import timezone

from league.core.models import Competition, Player
from league.core.queries.links import Sources, shown_sources
from league.core.queries.profiles import appearing_in, competitions_of, profile
from league.core.queries.results import history_slice
from league.core.queries.rows import shown_moment
from league.core.queries.standings import Standings
from league.core.queries.two_factor import is_administrator
from league.core.rules.scales import Reading, rating_chart
from league.core.views.access import page, visible_to

MATCHES_SHOWN = 10
MOST_LISTED = 100
"""Of a player's competitions or teams, or of a roster."""


@page
def player(request: HttpRequest, pk: int) -> HttpResponse:
    """A player's page. It is a 404 unless they or their team appear in a competition that the visitor may see."""
    asked = get_object_or_404(Player, pk=pk)
    player, visible = asked.alias_of or asked, visible_to(request)
    competitions = list(competitions_of(player, visible)[:MOST_LISTED])
    teams = list(player.teams.filter(appearing_in(visible)).order_by("key")[:MOST_LISTED])
    is_own = player.user_id is not None and player.user_id == request.user.pk
    if not (competitions or teams or is_own or is_administrator(request.user)):
        raise Http404
    if request.path != player.get_absolute_url():
        return redirect(player)

    wanted = [each for each in competitions if each.slug == request.GET.get("in")]
    competition = next(iter(wanted or competitions), None)
    context = {
        "player": player,
        "competition": competition,
        "choices": [each for each in competitions if not each.is_finished or each == competition],
        "past": [each for each in competitions if each.is_finished],
        "teams": teams,
        "roster": player.members.order_by("key")[:MOST_LISTED] if player.is_team else (),
    }
    if competition:
        context |= _season(player, competition, shown_sources(competition, visible))
    return render(request, "core/player.html", context)


def _season(player: Player, competition: Competition, sources: Sources) -> dict[str, Any]:
    row = Standings(competition).of([player.pk]).get(player.pk) if competition.is_rated else None
    figures = profile(player, competition, sources)
    readings = figures.readings
    if row and row.rating != row.state.rating:
        readings = [*readings, Reading(timezone.localdate(shown_moment(competition)), row.rating)]
    return {
        "row": row,
        "profile": figures,
        "chart": rating_chart(readings),
        "decay": row and row.state.rating - row.rating,
        "streak": row and abs(row.state.streak),
        "windowed": row and figures.matches < row.state.played,
        "history": history_slice(competition, MATCHES_SHOWN, player, sources=sources),
    }
