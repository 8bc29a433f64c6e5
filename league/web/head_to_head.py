from django.http import Http404, HttpRequest, HttpResponse
from django.shortcuts import get_object_or_404, render

from league.forms.browsing import NameFilter
from league.models import Competition, Player
from league.queries.head_to_head import WINDOW, rivalry, stakes
from league.queries.rows import Row
from league.queries.standings import Standings
from league.web.access import competition_page

CANDIDATES = 24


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
        request, "league/choose_rivals.html", context | {"competition": competition, "first": chosen, "form": form}
    )


@competition_page
def compare(request: HttpRequest, competition: Competition, first: int, second: int) -> HttpResponse:
    if first == second:
        raise Http404
    table = Standings(competition)
    a, b = _row(table, first), _row(table, second)
    chance = competition.ruleset.engine.chance(a.rating, b.rating)
    context = {
        "competition": competition,
        "first": a,
        "second": b,
        "rivals": [(a, chance), (b, 1 - chance)],
        "split": f"{100 * chance:.1f}",
        "rivalry": rivalry(competition, a, b),
        "stakes": stakes(competition, a, b, table.day),
        "window": WINDOW,
    }
    return render(request, "league/head_to_head.html", context)


def _row(table: Standings, pk: int) -> Row:
    player = get_object_or_404(Player, pk=pk, standings__competition=table.competition, standings__played__gt=0)
    return table.of([player.pk])[player.pk]
