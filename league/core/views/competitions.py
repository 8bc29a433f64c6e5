"""The home page, a competition's rules, matches and head-to-head pages, and the addresses of the core's pages."""

from django.contrib.auth.models import User
from django.core.paginator import Paginator
from django.http import Http404, HttpRequest, HttpResponse
from django.shortcuts import get_object_or_404, render
from django.urls import include, path

from league.core.forms.filters import MatchFilter, NameFilter
from league.core.labels import SETTINGS, SYSTEMS, value_label
from league.core.models import Competition, Match, Player
from league.core.queries.competitions import each_cached_by_revision
from league.core.queries.digest import MOVERS, MOVERS_WINDOW, RESULTS, digests
from league.core.queries.head_to_head import WINDOW, rivalry, stakes
from league.core.queries.match_workings import as_rated, corrections, report_for, why_unrated
from league.core.queries.pages import latest_competitions
from league.core.queries.profiles import appearing_in
from league.core.queries.results import history_slice, listed_by_id
from league.core.queries.rows import Row
from league.core.queries.standings import Standings
from league.core.views import access, players, standings
from league.core.views.access import (
    KIND_PAGES,
    competition_page,
    counting_for,
    page,
    view_tokens,
    visible_sources,
    visible_to,
)
from league.core.views.wording.explanations import WORDING, describe_corrections, explanations
from league.core.views.wording.margin import MARGINS, payout_table
from league.core.views.wording.sports import scoring_in_words
from ratings.events import Statistics
from ratings.systems import Margin

RUNNING_SHOWN, FINISHED_SHOWN = 9, 5
COMPETITIONS_PER_PAGE = 50
CANDIDATES = 24
MATCHES_PER_PAGE = 30


@page
def home(request: HttpRequest) -> HttpResponse:
    running, finished = latest_competitions(request.user, view_tokens(request), RUNNING_SHOWN + 1, FINISHED_SHOWN)
    listed = [*running[:RUNNING_SHOWN], *finished]
    cached = each_cached_by_revision(listed, digests, "digest")
    # A recalculation can fail without a new revision.
    shown = [each._replace(competition=fresh) for each, fresh in zip(cached, listed, strict=True)]
    results = (result for each in shown for result in each.results)
    movers = sorted((mover for each in shown for mover in each.movers), key=lambda mover: -mover.points)[:MOVERS]
    context = {
        "running": [each for each in shown if each.competition.is_open],
        "is_new_site": not (running or finished or User.objects.filter(is_superuser=True).exists()),
        "more_running": len(running) > RUNNING_SHOWN,
        "finished": [each for each in shown if each.competition.is_finished],
        "results": sorted(results, key=lambda each: (each.event.at, each.event.pk), reverse=True)[:RESULTS],
        "movers": movers,
        "movers_window": None if all(mover.whole_week for mover in movers) else MOVERS_WINDOW,
    }
    return render(request, "core/home.html", context)


@page
def competitions(request: HttpRequest) -> HttpResponse:
    ordered = visible_to(request).order_by("-status", "-finished_at", "name", "pk")
    found = Paginator(ordered, COMPETITIONS_PER_PAGE).get_page(request.GET.get("page"))
    return render(request, "core/competitions.html", {"page": found, "query": request.GET})


@competition_page
def rules(request: HttpRequest, competition: Competition) -> HttpResponse:
    if not competition.is_rated:
        return KIND_PAGES[competition.mode].rules(request, competition)
    ruleset = competition.rules
    system = ruleset.engine
    context = {
        "competition": competition,
        "ruleset": ruleset,
        "scoring": scoring_in_words(ruleset.scoring),
        "system": SYSTEMS[ruleset.system],
        "sections": WORDING[ruleset.system].rules(system),
        "settings": [(SETTINGS[name].name, value_label(value)) for name, value in system.values().items()],
        "tiers": list(enumerate(competition.tiers))[::-1],
        "counting": counting_for(request, competition),
        "margins": MARGINS,
        "payouts": payout_table(system) if isinstance(system, Margin) else None,
    }
    return render(request, "core/rules.html", context)


@competition_page
def choose(request: HttpRequest, competition: Competition, first: int | None = None) -> HttpResponse:
    if not competition.is_rated:
        raise Http404
    chosen = None if first is None else _row(Standings(competition), first)
    form = NameFilter(request.GET)
    found = Standings(competition, form.chosen.get("q", ""))[: CANDIDATES + 2]
    candidates = [row for row in found if row.player.pk != first]
    context = {"candidates": candidates[:CANDIDATES], "more": len(candidates) > CANDIDATES}
    return render(
        request, "core/choose_rivals.html", context | {"competition": competition, "first": chosen, "form": form}
    )


@competition_page
def compare(request: HttpRequest, competition: Competition, first: int, second: int) -> HttpResponse:
    if first == second:
        raise Http404
    table = Standings(competition)
    a, b = _row(table, first), _row(table, second)
    chance = competition.ruleset.engine.chances([a.state], [b.state], day=table.day).expected
    context = {
        "competition": competition,
        "first": a,
        "second": b,
        "rivals": [(a, chance), (b, 1 - chance)],
        "split": f"{100 * chance:.1f}",
        "rivalry": rivalry(competition, a, b, visible_sources(request, competition)),
        "stakes": stakes(competition, a, b, table.day),
        "window": WINDOW,
    }
    return render(request, "core/head_to_head.html", context)


def _row(table: Standings, pk: int) -> Row:
    player = get_object_or_404(Player, pk=pk, standings__competition=table.competition, standings__played__gt=0)
    return table.of([player.pk])[player.pk]


@competition_page
def matches(request: HttpRequest, competition: Competition) -> HttpResponse:
    form = MatchFilter(request.GET)
    chosen, player = form.chosen, None
    if "player" in chosen:
        entrants = Player.objects.filter(appearing_in(Competition.objects.filter(pk=competition.pk)))
        player = get_object_or_404(entrants, pk=chosen["player"])
    sources = visible_sources(request, competition)
    history = history_slice(competition, MATCHES_PER_PAGE, player, chosen.get("before"), chosen.get("until"), sources)
    context = {"competition": competition, "form": form, "player": player, "history": history}
    return render(request, "core/matches.html", context | {"counting": counting_for(request, competition)})


@page
def match(request: HttpRequest, pk: int) -> HttpResponse:
    competition_id = Match.objects.filter(pk=pk).values_list("competition", flat=True).first()
    if competition_id is None:
        raise Http404
    visible = visible_to(request)
    competition = get_object_or_404(visible, pk=competition_id)
    [match] = listed_by_id(competition, [pk])
    rated = as_rated(match, visible)
    report, players = report_for(request.user, rated), [player for side in match.sides for player in side.players]
    # A queue records who came as a party, which alone would make a row of dashes.
    statistics = {
        pk: each for pk, each in (match.event.statistics or {}).items() if each != Statistics(party=each.party)
    }
    context = {
        "competition": competition,
        "match": match,
        "event": match.event,
        "basis": report.basis,
        "explanations": explanations(rated, report),
        "ladder": None if rated is match else rated.competition,
        "why_unrated": why_unrated(match, visible) if rated is match else "",
        "statistics": [(player, statistics[player.pk]) for player in players if player.pk in statistics],
        "corrections": describe_corrections(competition, *corrections(match.event)),
        "rivals": players if len(players) == 2 and match.event.is_final_match and report.basis != "stale" else None,
    }
    if not competition.is_rated:
        context |= {"rivals": None, **KIND_PAGES[competition.mode].match_context(competition, match.event)}
    return render(request, "core/match.html", context)


competition_patterns = [
    path("", standings.standings, name="standings"),
    path("standings.csv", standings.standings_csv, name="standings-csv"),
    path("tv/", standings.tv, name="tv"),
    path("matches/", matches, name="matches"),
    path("head-to-head/", choose, name="choose-rivals"),
    path("head-to-head/<int:first>/", choose, name="choose-rivals"),
    path("head-to-head/<int:first>/<int:second>/", compare, name="head-to-head"),
    path("rules/", rules, name="rules"),
]

urlpatterns = [
    path("", home, name="home"),
    path("competitions/", competitions, name="competitions"),
    path("competitions/<slug:slug>/", include(competition_patterns)),
    path("view/<slug:token>/", access.view_link, name="view-link"),
    path("players/<int:pk>/", players.player, name="player"),
    path("teams/<int:pk>/", players.player, name="team"),
    path("matches/<int:pk>/", match, name="match"),
]
