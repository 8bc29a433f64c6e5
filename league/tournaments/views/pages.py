"""A league's or knockout's own pages, and what it adds to those of a player and of a match."""

from collections.abc import Sequence
from functools import partial
from typing import Any

from django.contrib import messages
from django.core.paginator import Paginator
from django.http import Http404, HttpRequest, HttpResponse
from django.shortcuts import redirect, render
from django.template.loader import render_to_string
from django.urls import path
from django.utils.translation import gettext as _

from league.core.models import Competition, Event, Player
from league.core.queries.competitions import cached_by_revision
from league.core.rules.results import is_double_forfeit
from league.core.views.access import KIND_PAGES, KindPages, competition_page, counting_for, visible_to
from league.core.views.wording.shared import write_points
from league.core.views.wording.sports import scoring_in_words
from league.tournaments.labels import MODES
from league.tournaments.models import Fixture
from league.tournaments.queries.placings import Placing, Placings
from league.tournaments.queries.qualifiers import other_stage
from league.tournaments.queries.results import result_of
from league.tournaments.queries.rounds import (
    fixture_extras,
    round_title,
    stage_name,
    stage_number,
    stage_numbered,
    stages,
    with_rests,
)
from league.tournaments.queries.state import Tournament
from league.tournaments.queries.tables import record_of
from league.tournaments.rules.fixtures import is_drawn_by_round
from league.tournaments.rules.tables import LeagueSettings, cross_table, points_of
from league.tournaments.views import calendar
from league.tournaments.views.calendar import feed_for
from league.tournaments.views.overview import (
    drawn_bracket,
    drawn_tables,
    knockout,
    league_table,
    remembered_boxes,
    remembered_tables,
    tv_screen,
)
from league.tournaments.views.table_words import points_in_words, tiebreaks_in_words
from league.tournaments.views.wall_chart import has_wall_chart, wall_chart
from league.tournaments.views.wording import format_in_words

FIXTURES_PER_PAGE = 100
WIDEST_CROSS_TABLE = 40


@competition_page
def fixtures(request: HttpRequest, competition: Competition) -> HttpResponse:
    _require(competition, Competition.Mode.LEAGUE, Competition.Mode.KNOCKOUT)
    asked = [request.GET.get(name) for name in ("round", "player", "page")]
    extras = fixture_extras(competition)
    draw = partial(_fixture_list, competition, {each.name: each.value for each in extras}, *asked)
    listing, player = cached_by_revision(competition, draw, "fixtures", *asked, *(each.version for each in extras))
    context: dict[str, Any] = {"competition": competition, "listing": listing, "player": player}
    context["feed"] = feed_for(request, competition, player)
    return render(request, "tournaments/fixtures.html", context)


@competition_page
def places(request: HttpRequest, competition: Competition) -> HttpResponse:
    _require(competition, Competition.Mode.KNOCKOUT)
    tables = remembered_tables(request, competition)
    return render(request, "tournaments/places.html", {"competition": competition, "tables": tables})


@competition_page
def cross_tables(request: HttpRequest, competition: Competition) -> HttpResponse:
    _require(competition, Competition.Mode.LEAGUE)
    grids = cached_by_revision(competition, partial(_grids, competition), "cross tables")
    return render(request, "tournaments/cross_tables.html", {"competition": competition, "grids": grids})


@competition_page
def print_view(request: HttpRequest, competition: Competition) -> HttpResponse:
    _require(competition, Competition.Mode.LEAGUE, Competition.Mode.KNOCKOUT)

    def programme() -> str:
        context = {"competition": competition, "stages": stages(Tournament(competition))}
        return drawn_tables(competition) + render_to_string("tournaments/printed_rounds.html", context)

    printed = remembered_boxes(request, competition) or cached_by_revision(competition, programme, "print")
    context = {"competition": competition, "programme": printed}
    if competition.mode == Competition.Mode.KNOCKOUT:
        context |= drawn_bracket(competition)
    return render(request, "tournaments/print.html", context)


@competition_page
def to_other_stage(request: HttpRequest, competition: Competition) -> HttpResponse:
    """Redirect to the linked groups or play-offs. Access is checked here, because the link is on shared pages."""
    other = other_stage(competition)
    if other is None:
        raise Http404
    if not visible_to(request).filter(pk=other.pk).exists():
        messages.warning(request, _("That stage is private, and has a link of its own. Ask the organisers for it."))
        return redirect(competition)
    return redirect(other)


def tournament_rules(request: HttpRequest, competition: Competition) -> HttpResponse:
    ruleset = competition.rules
    context: dict[str, Any] = {"competition": competition, "ruleset": ruleset, "kind": MODES[ruleset.mode]}
    context["scoring"] = scoring_in_words(ruleset.scoring)
    context["counting"] = counting_for(request, competition)
    if competition.mode == Competition.Mode.LEAGUE:
        context |= {"tiebreaks": tiebreaks_in_words(ruleset), "points": points_in_words(ruleset)}
        context["settings"] = LeagueSettings.of(ruleset)
    return render(request, "tournaments/rules.html", context | {"rules": format_in_words(ruleset)})


def _require(competition: Competition, *modes: str) -> None:
    if competition.mode not in modes:
        raise Http404


def _fixture_list(
    competition: Competition, extras: dict[str, object], round: str | None, player: str | None, page: str | None
) -> tuple[str, Any]:
    tournament = Tournament(competition)
    context: dict[str, Any] = {"competition": competition, **extras}
    entrant = next((each for each in tournament.players.values() if str(each.pk) == player), None)
    if entrant:
        context |= {"own": with_rests(tournament, entrant.pk), "player": entrant}
    elif stage := stage_numbered(found := stages(tournament), round):
        context |= {
            "stages": found,
            "stage": stage,
            "page": Paginator(stage.entries, FIXTURES_PER_PAGE).get_page(page),
        }
    return render_to_string("tournaments/fixture_list.html", context), entrant


def _grids(competition: Competition) -> str:
    tournament = Tournament(competition)
    groups = [rows for rows in Placings(tournament).groups if rows]
    shown = [row.player.pk for rows in groups for row in rows[:WIDEST_CROSS_TABLE]]
    meetings = cross_table(record_of(tournament), shown)
    # Where sides meet at both venues, the convention is a row for the home side.
    by_venue = any(len({each.at_home for each in cell}) == 2 for cell in meetings.values())
    by_venue &= not is_drawn_by_round(tournament.ruleset)

    def lines(rows: Sequence[Placing]) -> list[tuple[Placing, list[Any]]]:
        return [(row, [cell(row, column) for column in rows]) for row in rows]

    def cell(row: Placing, column: Placing) -> Any:
        met = meetings.get((row.player.pk, column.player.pk), [])
        return None if row is column else [each for each in met if each.at_home or not by_venue]

    grids = [(rows[0].group, lines(rows[:WIDEST_CROSS_TABLE]), len(rows) > WIDEST_CROSS_TABLE) for rows in groups]
    context = {"competition": competition, "grids": grids, "by_venue": by_venue}
    context["has_forfeits"] = any(each.result.is_forfeit for met in meetings.values() for each in met)
    grid = render_to_string("tournaments/grids.html", context)
    return wall_chart(tournament) + grid if has_wall_chart(tournament) else grid


def match_in_context(competition: Competition, match: Event) -> dict[str, Any]:
    fixture, tournament = Fixture.objects.filter(event=match).first(), Tournament(competition)
    context: dict[str, Any] = {"fixture": fixture, "is_double_forfeit": is_double_forfeit(match.sides)}
    if fixture and fixture.node:
        node = tournament.nodes[fixture.node]
        context |= {"round": round_title(node, tournament), "node": node}
    elif fixture and fixture.round:
        number = stage_number(tournament, fixture.round, match.player_ids)
        context |= {"round": stage_name(tournament, number), "stage_number": number}
    if match.status == Event.Status.SCHEDULED:
        context["withdrawn"] = Player.objects.filter(pk__in=tournament.withdrawals.keys() & match.player_ids)
        away = tournament.away_from(fixture.round if fixture else 0)
        context["absent"] = [tournament.players[pk] for pk in match.player_ids if pk in away]
    if match.is_final_match and not tournament.is_knockout:
        outcome = competition.ruleset.outcome(match.outcome_id or 0)
        context["is_annulled"] = not tournament.annulled.isdisjoint(match.player_ids)
        earned = points_of(competition.ruleset).of_each_side(result_of(match.pk, match.sides, outcome))
        context["points"] = [write_points(each, competition.ruleset.scoring) for each in earned]
    return context


KIND_PAGES[Competition.Mode.LEAGUE] = KindPages(league_table, tournament_rules, tv_screen, match_in_context)
KIND_PAGES[Competition.Mode.KNOCKOUT] = KindPages(knockout, tournament_rules, tv_screen, match_in_context)

urlpatterns = [
    path("competitions/<slug:slug>/fixtures/", fixtures, name="fixtures"),
    path("competitions/<slug:slug>/fixtures.ics", calendar.feed, name="calendar"),
    path("competitions/<slug:slug>/cross-table/", cross_tables, name="cross-table"),
    path("competitions/<slug:slug>/places/", places, name="places"),
    path("competitions/<slug:slug>/other-stage/", to_other_stage, name="other-stage"),
    path("competitions/<slug:slug>/print/", print_view, name="print"),
    path("view/<slug:token>/fixtures.ics", calendar.feed_by_link, name="calendar-by-link"),
    path("calendar/<int:pk>/<int:user>/<slug:secret>/fixtures.ics", calendar.own_feed, name="own-calendar"),
    path("competitions/<slug:slug>/fixtures/new-calendar-address/", calendar.replace_address, name="replace-calendar"),
]
