"""A competition inside a club's own website. This is the only page that may be framed, so it can do nothing."""

import re
from typing import Any

from django.contrib.auth.models import AnonymousUser
from django.db.models import QuerySet
from django.http import HttpRequest, HttpResponse
from django.template.loader import render_to_string
from django.urls import path, reverse
from django.utils.safestring import mark_safe
from django.views.decorators.cache import cache_control
from django.views.decorators.clickjacking import xframe_options_exempt
from django.views.decorators.http import require_safe

from league.core.models import Competition
from league.core.queries.competitions import cached_by_revision
from league.core.queries.links import Sources, shown_sources
from league.core.queries.pages import find_visible
from league.core.queries.permissions import visible_competitions
from league.core.queries.results import latest_results
from league.core.queries.standings import standings_of
from league.core.views.access import latest_among
from league.core.views.middleware import POLICY
from league.core.views.standings import lines_of
from league.infra.db.reads import snapshot
from league.infra.languages import in_language, offered
from league.sharing.forms import PARTS, USUAL_ROWS, EmbedForm, parts_of
from league.tournaments.queries.diagram import diagram_of
from league.tournaments.queries.placings import Placings
from league.tournaments.queries.rounds import current_stage, stages
from league.tournaments.queries.state import Tournament
from league.tournaments.views.overview import tables_in_words

REFRESH_SECONDS = 30
FRAMED_POLICY = POLICY.replace("frame-ancestors 'none'", "form-action 'none'")
LINK_TARGET = re.compile(r'(<a\b[^>]*?) href="[^"]*"')
PICTURE = re.compile(r"<(?:img|image)\b[^>]*>")


@require_safe
@xframe_options_exempt
@cache_control(private=True, no_cache=True)
def embed(request: HttpRequest, slug: str) -> HttpResponse:
    """The visitor is always a stranger here. A private competition needs its view link's token, as `key`."""
    keys = [key for key in request.GET.getlist("key")[:1] if key.isprintable()]
    with snapshot(), in_language(offered(request.GET.get("lang", ""))):
        if not (competition := find_visible(AnonymousUser(), keys, slug)):
            return _page(request, {"is_gone": True}, 404)
        visible = visible_competitions(AnonymousUser(), keys)
        form = EmbedForm(competition, request.GET)
        if not form.is_valid():
            return _page(request, {"form": form}, 400)
        if form.cleaned_data["latest"]:
            competition = latest_among(visible, competition)
        return _page(request, _context(competition, visible, form.cleaned_data, keys), 200)


def _page(request: HttpRequest, context: dict[str, Any], status: int) -> HttpResponse:
    """Rendered without the request, so that nothing can read the session or set a cookie."""
    theme = request.GET.get("theme")
    context |= {"address": request.get_full_path(), "seconds": REFRESH_SECONDS}
    markup = render_to_string("sharing/embed.html", context | {"theme": theme if theme in ("light", "dark") else ""})
    return HttpResponse(markup, status=status, headers={"Content-Security-Policy": FRAMED_POLICY})


def _context(
    competition: Competition, visible: QuerySet[Competition], chosen: dict[str, Any], keys: list[str]
) -> dict[str, Any]:
    parts = parts_of(competition)
    part, rows = chosen["show"] if chosen["show"] in parts else parts[0], chosen["rows"] or USUAL_ROWS
    sources = shown_sources(competition, visible) if part == "results" else {}

    def draw() -> str:
        context = {"competition": competition, **_part(competition, part, rows, sources)}
        markup = render_to_string("sharing/embedded.html", context)
        # The key opens only this page, so a private competition's links and players' pictures would not work.
        is_private = not all(each.is_public for each in (competition, *sources.values()))
        return mark_safe(PICTURE.sub("", LINK_TARGET.sub(r"\1", markup))) if is_private else markup

    revisions = sorted((pk, each.revision) for pk, each in sources.items())
    return {
        "competition": competition,
        "subject": PARTS[part],
        "content": cached_by_revision(competition, draw, "embed", part, rows, revisions),
        "full_page": competition.get_absolute_url() if competition.is_public else reverse("view-link", args=keys),
    }


def _part(competition: Competition, part: str, rows: int, sources: Sources) -> dict[str, Any]:
    if part == "results":
        return {"results": latest_results(competition, rows, sources)}
    if competition.is_rated:
        table = standings_of(competition)
        return {"lines": lines_of(competition, table, table[:rows])}
    if not competition.is_tournament:
        return {"rungs": [(row, None) for row in standings_of(competition)[:rows]]}
    tournament = Tournament(competition)
    if part == "table":
        top = [row for group in Placings(tournament).groups for row in group[:rows]]
        return {"tables": tables_in_words(tournament, top)}
    if part == "bracket":
        return {"diagram": diagram_of(tournament)} if tournament.is_drawn else {}
    return {"rounds": _rounds_ahead(tournament, rows)}


def _rounds_ahead(tournament: Tournament, rows: int) -> list[tuple[str, list[Any]]]:
    """The rounds with something left to play, or else the last one, cut to so many fixtures in all."""
    found, rounds = stages(tournament), []
    for stage in [each for each in found if not each.is_over] or filter(None, [current_stage(found)]):
        if rows and (entries := stage.entries[:rows]):
            rounds.append((stage.title, entries))
            rows -= len(entries)
    return rounds


urlpatterns = [path("competitions/<slug:slug>/embed/", embed, name="embed")]
