from collections.abc import Sequence
from functools import partial
from typing import Any

from django.contrib import messages
from django.core.paginator import Paginator
from django.http import Http404, HttpRequest, HttpResponse
from django.shortcuts import redirect, render
from django.template.loader import render_to_string
from django.utils.translation import gettext as _

from league.labels import MODES, TIEBREAKS
from league.models import Competition
from league.queries.remembering import remembered
from league.queries.tournaments.placings import Placing, Placings
from league.queries.tournaments.qualifying import other_stage
from league.queries.tournaments.rounds import stage_numbered, stages, with_rests
from league.queries.tournaments.state import Tournament
from league.queries.tournaments.tables import record_of
from league.rules.tables import cross_table
from league.web.access import competition_page, visible_to
from league.web.tournaments.calendar import feed_for
from league.web.tournaments.overview import drawn_bracket, drawn_tables, remembered_tables
from league.web.wording.tournaments import format_in_words

FIXTURES_PER_PAGE = 100
WIDEST_CROSS_TABLE = 40


@competition_page
def fixtures(request: HttpRequest, competition: Competition) -> HttpResponse:
    _require(competition, Competition.Mode.CHAMPIONSHIP, Competition.Mode.BRACKET)
    asked = [request.GET.get(name) for name in ("round", "player", "page")]
    listing, player = remembered(competition, partial(_fixture_list, competition, *asked), "fixtures", *asked)
    context: dict[str, Any] = {"competition": competition, "listing": listing, "player": player}
    context["feed"] = feed_for(request, competition, player)
    return render(request, "league/tournament/fixtures.html", context)


@competition_page
def places(request: HttpRequest, competition: Competition) -> HttpResponse:
    _require(competition, Competition.Mode.BRACKET)
    tables = remembered_tables(request, competition)
    return render(request, "league/tournament/places.html", {"competition": competition, "tables": tables})


@competition_page
def cross_tables(request: HttpRequest, competition: Competition) -> HttpResponse:
    _require(competition, Competition.Mode.CHAMPIONSHIP)
    grids = remembered(competition, partial(_grids, competition), "cross tables")
    return render(request, "league/tournament/cross_tables.html", {"competition": competition, "grids": grids})


@competition_page
def print_view(request: HttpRequest, competition: Competition) -> HttpResponse:
    _require(competition, Competition.Mode.CHAMPIONSHIP, Competition.Mode.BRACKET)

    def programme() -> str:
        context = {"competition": competition, "stages": stages(Tournament(competition))}
        return drawn_tables(competition) + render_to_string("league/tournament/printed_rounds.html", context)

    context = {"competition": competition, "programme": remembered(competition, programme, "print")}
    if competition.mode == Competition.Mode.BRACKET:
        context |= drawn_bracket(competition)
    return render(request, "league/tournament/print.html", context)


@competition_page
def to_other_stage(request: HttpRequest, competition: Competition) -> HttpResponse:
    """The link is on pages that everyone shares, so whether this visitor may follow it is found out here."""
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
    if competition.mode == Competition.Mode.CHAMPIONSHIP:
        context["tiebreaks"] = [TIEBREAKS[name] for name in ruleset.championship.tiebreak_names]
    return render(request, "league/tournament/rules.html", context | {"rules": format_in_words(ruleset)})


def _require(competition: Competition, *modes: str) -> None:
    if competition.mode not in modes:
        raise Http404


def _fixture_list(competition: Competition, round: str | None, player: str | None, page: str | None) -> tuple[str, Any]:
    tournament = Tournament(competition)
    context: dict[str, Any] = {"competition": competition}
    entrant = next((each for each in tournament.players.values() if str(each.pk) == player), None)
    if entrant:
        context["own"] = with_rests(tournament, entrant.pk)
    elif stage := stage_numbered(found := stages(tournament), round):
        context |= {
            "stages": found,
            "stage": stage,
            "page": Paginator(stage.entries, FIXTURES_PER_PAGE).get_page(page),
        }
    return render_to_string("league/tournament/fixture_list.html", context), entrant


def _grids(competition: Competition) -> str:
    tournament = Tournament(competition)
    groups = [rows for rows in Placings(tournament).groups if rows]
    shown = [row.player.pk for rows in groups for row in rows[:WIDEST_CROSS_TABLE]]
    meetings = cross_table(record_of(tournament), shown)
    # Where sides meet at both venues, the convention is a row for the home side.
    by_venue = any(len({each.at_home for each in cell}) == 2 for cell in meetings.values())
    by_venue &= not tournament.ruleset.is_swiss

    def lines(rows: Sequence[Placing]) -> list[tuple[Placing, list[Any]]]:
        return [(row, [cell(row, column) for column in rows]) for row in rows]

    def cell(row: Placing, column: Placing) -> Any:
        met = meetings.get((row.player.pk, column.player.pk), [])
        return None if row is column else [each for each in met if each.at_home or not by_venue]

    grids = [(rows[0].group, lines(rows[:WIDEST_CROSS_TABLE]), len(rows) > WIDEST_CROSS_TABLE) for rows in groups]
    context = {"competition": competition, "grids": grids, "by_venue": by_venue}
    context["has_forfeits"] = any(each.result.is_forfeit for met in meetings.values() for each in met)
    return render_to_string("league/tournament/grids.html", context)
