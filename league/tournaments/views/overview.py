"""What a league or knockout shows in place of a ladder's standings: its tables, or its bracket."""

from collections.abc import Iterable
from functools import partial
from itertools import groupby
from typing import Any, NamedTuple
from urllib.parse import urlencode

from django.core.paginator import Paginator
from django.http import HttpRequest, HttpResponse, QueryDict
from django.shortcuts import render
from django.template.loader import render_to_string

from league.core.forms.filters import NameFilter, StandingsFilter
from league.core.models import Competition, Player
from league.core.queries.competitions import cached_by_revision
from league.core.queries.permissions import selves_of
from league.core.queries.results import Listed
from league.core.queries.standings import end_of_past_day, reported_results
from league.core.rules.names import name_key
from league.tournaments.models import Ruling
from league.tournaments.queries.boxes import newcomers_of
from league.tournaments.queries.close_ups import close_ups
from league.tournaments.queries.diagram import SIZES, diagram_of
from league.tournaments.queries.nights import Night
from league.tournaments.queries.placings import Placing, Placings
from league.tournaments.queries.qualifiers import other_stage
from league.tournaments.queries.rounds import Engagement, round_title, stages
from league.tournaments.queries.state import Tournament
from league.tournaments.rules.formats import Tie, lay_out
from league.tournaments.rules.formats.boxes import has_boxes
from league.tournaments.rules.formats.club_night import is_club_night
from league.tournaments.views.boxes import drawn_boxes, fates_in
from league.tournaments.views.table_words import Columns, columns_for, points_in_words, split_in_words
from league.tournaments.views.wording import ruling_in_words

ROWS_PER_PAGE = 128
TV_ROUNDS = 4


class Table(NamedTuple):
    group: str
    lines: list[tuple[Placing, str]]
    """Each row, with what split its tie."""
    notes: list[tuple[Player, str, str]]
    """Who, what was ruled, and the public reason."""
    columns: Columns


class Step(NamedTuple):
    title: str
    tie: Tie
    engagement: Engagement | None


def tables_in_words(tournament: Tournament, placings: Iterable[Placing]) -> list[Table]:
    public = tournament.rulings_of(Ruling.Kind.DEDUCTION, *Ruling.WITHDRAWALS)
    tables = []
    for group, run in groupby(placings, lambda row: row.group):
        rows = list(run)
        players = {row.player.pk: row.player for row in rows}
        notes = [
            (players[each.player_id], ruling_in_words(each), each.reason)
            for each in public
            if each.player_id in players
        ]
        lines = [(row, split_in_words(row.line, tournament.ruleset.scoring)) for row in rows]
        tables.append(Table(group, lines, notes, columns_for(tournament.ruleset, [row.line.tally for row in rows])))
    return tables


def drawn_tables(competition: Competition, query: QueryDict | None = None) -> str:
    """The page of them that `query` asks for or, without one, all of them."""
    chosen = {} if query is None else StandingsFilter(query).chosen
    tournament = _as_chosen(competition, chosen)
    is_table, until = not tournament.is_knockout, tournament.counts.until
    rows = list(Placings(tournament, chosen.get("q", "")))
    page = None if query is None else Paginator(rows, ROWS_PER_PAGE).get_page(query.get("page"))
    play_offs = other_stage(competition) if is_table and not until else None
    context = {
        "competition": competition,
        "tables": tables_in_words(tournament, rows if page is None else page),
        "through": set(Tournament(play_offs).field) if play_offs else (),
        "key": points_in_words(tournament.ruleset, briefly=True) if is_table else (),
        "page": page,
        "query": QueryDict(urlencode(chosen)),
    }
    return render_to_string("tournaments/tables.html", context)


def _as_chosen(competition: Competition, chosen: dict[str, Any]) -> Tournament:
    is_table = competition.mode == Competition.Mode.LEAGUE
    until = end_of_past_day(chosen["at"]) if is_table and "at" in chosen else None
    return Tournament(competition, until=until, provisional=is_table and not until and "provisional" in chosen)


def remembered_boxes(request: HttpRequest, competition: Competition) -> str:
    """A box league's boxes, with the reader's own first. Nothing for any other league, or before the draw."""

    def draw() -> dict[str, Any]:
        tournament = _as_chosen(competition, StandingsFilter(request.GET).chosen)
        if not tournament.is_drawn:
            return {}
        placings = Placings(tournament)
        return {
            "boxes": drawn_boxes(tournament, placings, [each.notes for each in tables_in_words(tournament, placings)]),
            "newcomers": list(Player.objects.filter(pk__in=newcomers_of(tournament)).order_by("key")),
            "key": points_in_words(tournament.ruleset, briefly=True),
        }

    drawn = has_boxes(competition.ruleset) and cached_by_revision(competition, draw, "boxes", request.GET.urlencode())
    if not drawn:
        return ""
    selves = selves_of(request.user) if len(drawn["boxes"]) > 1 else ()
    own = [box for box in drawn["boxes"] if not box.entrants.isdisjoint(selves)]
    return render_to_string("tournaments/boxes.html", {"competition": competition, "own": own, **drawn})


def remembered_tables(request: HttpRequest, competition: Competition) -> str:
    return cached_by_revision(
        competition, partial(drawn_tables, competition, request.GET), "tables", request.GET.urlencode()
    )


def drawn_courts(competition: Competition) -> str:
    """Who is on which court, while a club night lasts."""

    def draw() -> str:
        stage = Night(competition).latest
        return (
            render_to_string("tournaments/courts.html", {"competition": competition, "stage": stage}) if stage else ""
        )

    is_running = competition.is_open and is_club_night(competition.ruleset)
    return cached_by_revision(competition, draw, "courts") if is_running else ""


def drawn_bracket(competition: Competition) -> dict[str, Any]:
    """The rendered bracket, which everyone shares. A followed entrant's path is drawn on top of it."""

    def draw() -> dict[str, Any]:
        tournament = Tournament(competition)
        if not tournament.is_drawn:
            return {"field": [tournament.players[pk] for pk in tournament.field]}
        diagram = diagram_of(tournament)
        return {
            "shapes": render_to_string("tournaments/diagram.html", {"diagram": diagram, "linked": True}),
            "width": diagram.drawing.width,
            "height": diagram.drawing.height,
            "champion": tournament.players.get(tournament.knockout.bracket.champion or 0),
            "is_over": tournament.knockout.bracket.finished,
        }

    return cached_by_revision(competition, draw, "bracket")


def tv_screen(competition: Competition, number: str, rows: int, results: list[Listed]) -> tuple[str, int]:
    """A screenful of one table or of the bracket, and the number of the screen that follows."""
    tournament = Tournament(competition)
    if tournament.is_knockout and tournament.is_drawn:
        return _tv_bracket(tournament, number)
    placings = Placings(tournament)
    screens = [
        table._replace(lines=table.lines[first : first + rows], notes=[])
        for table in tables_in_words(tournament, placings)
        for first in range(0, len(table.lines), rows)
    ]
    page = Paginator(screens, 1).get_page(number)
    context = {"competition": competition, "tables": list(page), "results": results}
    context["courts"] = drawn_courts(competition)
    if has_boxes(competition.ruleset) and tournament.is_drawn and competition.match_count:
        fates = fates_in(tournament, placings.groups)
        context |= {f"going_{way}": {pk for pk in fates if fates[pk] == way} for way in ("up", "down")}
    return render_to_string("tournaments/tv_screen.html", context), page.number % page.paginator.num_pages + 1


def _tv_bracket(tournament: Tournament, number: str) -> tuple[str, int]:
    page = Paginator(close_ups(tournament, TV_ROUNDS), 1).get_page(number)
    champion = tournament.players.get(tournament.knockout.bracket.champion or 0)
    context = {"close_up": page[0], "page": page, "champion": champion}
    return render_to_string("tournaments/tv_bracket.html", context), page.number % page.paginator.num_pages + 1


def league_table(request: HttpRequest, competition: Competition) -> HttpResponse:
    form = StandingsFilter(request.GET)
    at, provisional = form.chosen.get("at"), form.chosen.get("provisional", False)
    tables = remembered_boxes(request, competition) or remembered_tables(request, competition)
    context = {"competition": competition, "form": form, "tables": tables, "at": at, "provisional": provisional}
    context["courts"] = "" if at else drawn_courts(competition)
    context["unconfirmed"] = cached_by_revision(
        competition, lambda: reported_results(competition).count(), "unconfirmed"
    )
    return render(request, "tournaments/league.html", context)


def knockout(request: HttpRequest, competition: Competition) -> HttpResponse:
    form = NameFilter(request.GET)
    context = {"competition": competition, "form": form, **drawn_bracket(competition)}
    wanted, typed = request.GET.get("follow"), name_key(form.chosen.get("q", ""))
    if "shapes" in context and (wanted or typed):
        tournament = Tournament(competition)
        found = [
            each for each in tournament.players.values() if str(each.pk) == wanted or (typed and typed in each.key)
        ]
        followed = min(found, key=lambda each: (each.key != typed, each.key), default=None)
        context |= _path(tournament, followed) if followed else {"not_found": True}
    return render(request, "tournaments/knockout.html", context)


def _path(tournament: Tournament, followed: Player) -> dict[str, Any]:
    drawing = lay_out(tournament.knockout.bracket, SIZES)
    engagements = {each.game.node: each for stage in stages(tournament, followed.pk) for each in stage.engagements}
    return {
        "followed": followed,
        "place": tournament.knockout.bracket.places.get(followed.pk),
        "steps": [
            Step(round_title(tie.node, tournament), tie, engagements.get(tie.node.id))
            for tie in tournament.knockout.bracket.path(followed.pk)
        ],
        "boxes": [box for box in drawing.boxes if followed.pk in box.tie.entrants],
        "lines": [line for line in drawing.lines if line.entrant == followed.pk],
        "sizes": SIZES,
    }
