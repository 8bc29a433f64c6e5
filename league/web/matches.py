from django.http import Http404, HttpRequest, HttpResponse
from django.shortcuts import get_object_or_404, render

from league.forms.browsing import MatchFilter
from league.models import Competition, Match, Player
from league.queries.fair_play.discretion import report_for
from league.queries.match_reports import corrections
from league.queries.profiles import appearing_in
from league.queries.results import history_slice, listed_by_id
from league.web.access import competition_page, page, visible_to
from league.web.tournaments.subjects import match_in_context
from league.web.wording.corrections import describe_corrections
from league.web.wording.explanations import explanations
from ratings.events import Statistics

MATCHES_PER_PAGE = 30


@competition_page
def matches(request: HttpRequest, competition: Competition) -> HttpResponse:
    form = MatchFilter(request.GET)
    chosen, player = form.chosen, None
    if "player" in chosen:
        entrants = Player.objects.filter(appearing_in(Competition.objects.filter(pk=competition.pk)))
        player = get_object_or_404(entrants, pk=chosen["player"])
    history = history_slice(competition, MATCHES_PER_PAGE, player, chosen.get("before"), chosen.get("until"))
    context = {"competition": competition, "form": form, "player": player, "history": history}
    return render(request, "league/matches.html", context)


@page
def match(request: HttpRequest, pk: int) -> HttpResponse:
    competition_id = Match.objects.filter(pk=pk).values_list("competition", flat=True).first()
    if competition_id is None:
        raise Http404
    competition = get_object_or_404(visible_to(request), pk=competition_id)
    [match] = listed_by_id(competition, [pk])
    report, players = report_for(request.user, match), [player for side in match.sides for player in side.players]
    # A queue records who came as a party, which alone would make a row of dashes.
    statistics = {
        pk: each for pk, each in (match.event.statistics or {}).items() if each != Statistics(party=each.party)
    }
    context = {
        "competition": competition,
        "match": match,
        "event": match.event,
        "basis": report.basis,
        "explanations": explanations(match, report),
        "statistics": [(player, statistics[player.pk]) for player in players if player.pk in statistics],
        "corrections": describe_corrections(competition, *corrections(match.event)),
        "rivals": players if len(players) == 2 and match.event.is_final_match and report.basis != "stale" else None,
    }
    if not competition.is_rated:
        context |= {"rivals": None, **match_in_context(competition, match.event)}
    return render(request, "league/match.html", context)
