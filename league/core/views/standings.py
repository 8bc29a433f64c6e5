import csv
from collections.abc import Iterable
from datetime import date
from typing import Any, NamedTuple
from urllib.parse import urlencode

from django.core.paginator import Paginator
from django.http import HttpRequest, HttpResponse, QueryDict
from django.shortcuts import redirect, render
from django.template.loader import render_to_string
from django.urls import reverse
from django.utils import timezone
from django.utils.http import content_disposition_header

from league.core.forms.filters import StandingsFilter
from league.core.models import Competition, Event
from league.core.queries.calendar import end_of
from league.core.queries.competitions import cached_by_revision
from league.core.queries.feeds import topic_of
from league.core.queries.kinds import Table
from league.core.queries.links import Sources
from league.core.queries.results import latest_results
from league.core.queries.rows import Row
from league.core.queries.standings import (
    ProvisionalStandings,
    columns_of,
    recent_form,
    reported_results,
    standings_of,
    standings_on,
)
from league.core.views.access import KIND_PAGES, cached_for_strangers, competition_page, latest_season, visible_sources
from league.infra.text import guard_formula
from ratings.errors import Refused

ROWS_PER_PAGE = 50
TV_ROWS, TV_SCREENS, TV_RESULTS, TV_SECONDS = 10, 3, 6, 15

Rows = Table | list[Row]


class Line(NamedTuple):
    row: Row
    form: list[float]
    pending: int | None
    """What unconfirmed results add to the official rating."""


@cached_for_strangers
@competition_page
def standings(request: HttpRequest, competition: Competition) -> HttpResponse:
    if not competition.is_rated:
        return KIND_PAGES[competition.mode].standings(request, competition)
    board = cached_by_revision(competition, lambda: _board(competition, request.GET), "board", request.GET.urlencode())
    return render(request, "core/standings.html", {"competition": competition, "board": board})


@competition_page
def standings_csv(request: HttpRequest, competition: Competition) -> HttpResponse:
    form = StandingsFilter(request.GET)
    if form.errors:
        return HttpResponse(form.errors.as_text(), "text/plain; charset=utf-8", status=400)
    try:
        table = _table(competition, **form.chosen)
    except Refused as refusal:
        return HttpResponse(str(refusal), "text/plain; charset=utf-8", status=409)
    filename = f"{competition.slug}-{form.chosen.get('at', 'standings')}.csv"
    # Without the byte order mark, Excel garbles every name that is not ASCII.
    response = HttpResponse("\N{BYTE ORDER MARK}", "text/csv; charset=utf-8")
    response["Content-Disposition"] = str(content_disposition_header(as_attachment=True, filename=filename))
    writer = csv.writer(response)
    writer.writerow(columns_of(competition))
    for row in table:
        writer.writerow(guard_formula(each) if isinstance(each, str) else each for each in row.facts().values())
    return response


@competition_page
def tv(request: HttpRequest, competition: Competition) -> HttpResponse:
    """Each refresh turns to the next screenful of the top of the table."""
    if (latest := latest_season(request, competition)) != competition:
        return redirect(reverse("tv", args=[latest.slug], query=request.GET))
    context = tv_context(request, competition, visible_sources(request, competition), request.GET.get("page", "1"))
    following = urlencode(request.GET.dict() | {"page": context["following"]})
    return render(request, "core/tv.html", context | {"next_address": f"?{following}"})


def tv_context(request: HttpRequest, competition: Competition, sources: Sources, number: str) -> dict[str, Any]:
    """For `core/tv.html`, which also needs a `next_address`. After the last screen, `following` is 1."""
    # Saving the session once a day keeps it from expiring, which would freeze the wall's screen after two weeks.
    if not request.session.is_empty() and request.session.get("on_tv") != (today := str(timezone.localdate())):
        request.session["on_tv"] = today
    provisional = "provisional" in request.GET
    markup, following = _screen(competition, sources, number, provisional)
    context = {"competition": competition, "screen": markup, "following": following, "provisional": provisional}
    return context | {"seconds": TV_SECONDS, "topic": topic_of(competition)}


def _screen(competition: Competition, sources: Sources, number: str, provisional: bool) -> tuple[str, int]:
    def screen() -> tuple[str, int]:
        results = latest_results(competition, TV_RESULTS, sources)
        if not competition.is_rated:
            return KIND_PAGES[competition.mode].tv_screen(competition, number, TV_ROWS, results)
        table = _table(competition, provisional=provisional)
        page = Paginator(table[: TV_ROWS * TV_SCREENS], TV_ROWS).get_page(number)
        context = {"competition": competition, "lines": lines_of(competition, table, page), "results": results}
        return render_to_string("core/parts/tv_screen.html", context), page.number % page.paginator.num_pages + 1

    revisions = sorted((pk, each.revision) for pk, each in sources.items())
    return cached_by_revision(competition, screen, "tv", provisional, number, revisions)


def lines_of(competition: Competition, table: Rows, rows: Iterable[Row], at: date | None = None) -> list[Line]:
    """Some of a table's rows, each with the form that goes with that table."""
    rows = list(rows)
    pending = table.pending if isinstance(table, ProvisionalStandings) else {}
    statuses = [Event.Status.FINAL, Event.Status.REPORTED] if pending else [Event.Status.FINAL]
    form = recent_form(competition, [row.player.pk for row in rows], end_of(at) if at else None, statuses)
    return [Line(row, form[row.player.pk], pending.get(row.player.pk)) for row in rows]


def _table(competition: Competition, q: str = "", at: date | None = None, provisional: bool = False) -> Rows:
    return standings_on(competition, at, q) if at else standings_of(competition, q, provisional=provisional)


def _board(competition: Competition, query: QueryDict) -> str:
    """Rendered without the request, so that nothing about one visitor can reach the cache."""
    form = StandingsFilter(query)
    chosen = form.chosen
    context = {"competition": competition, "form": form, "query": QueryDict(urlencode(chosen)), **chosen}
    try:
        table = _table(competition, **chosen)
    except Refused as refusal:
        context["refusal"] = refusal
    else:
        page = Paginator(table, ROWS_PER_PAGE).get_page(query.get("page"))  # type: ignore[arg-type]
        context |= {
            "page": page,
            "lines": lines_of(competition, table, page, chosen.get("at")),
            "unconfirmed": reported_results(competition).count(),
        }
    return render_to_string("core/parts/board.html", context)
