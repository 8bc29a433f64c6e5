from functools import partial

from django.contrib.auth.models import User
from django.core.paginator import Paginator
from django.http import HttpRequest, HttpResponse
from django.shortcuts import render

from league.models import Competition
from league.queries.digest import MOVERS, MOVERS_WINDOW, RESULTS, Digest, digest
from league.queries.remembering import remembered
from league.web.access import page, visible_to

RUNNING_SHOWN, FINISHED_SHOWN = 9, 5
COMPETITIONS_PER_PAGE = 50


@page
def home(request: HttpRequest) -> HttpResponse:
    visible = visible_to(request)
    running = list(visible.filter(status=Competition.Status.OPEN).order_by("-opened_at", "-pk")[: RUNNING_SHOWN + 1])
    finished = visible.filter(status=Competition.Status.FINISHED).order_by("-finished_at", "-pk")[:FINISHED_SHOWN]
    digests = [_digest(each) for each in running[:RUNNING_SHOWN]]
    results = (result for each in digests for result in each.results)
    movers = sorted((mover for each in digests for mover in each.movers), key=lambda mover: -mover.points)[:MOVERS]
    context = {
        "running": digests,
        "is_new_site": not (running or finished or User.objects.filter(is_superuser=True).exists()),
        "more_running": len(running) > RUNNING_SHOWN,
        "finished": [_digest(each) for each in finished],
        "results": sorted(results, key=lambda each: (each.event.at, each.event.pk), reverse=True)[:RESULTS],
        "movers": movers,
        "movers_window": None if all(mover.whole_week for mover in movers) else MOVERS_WINDOW,
    }
    return render(request, "league/home.html", context)


@page
def competitions(request: HttpRequest) -> HttpResponse:
    ordered = visible_to(request).order_by("-status", "-finished_at", "name", "pk")
    found = Paginator(ordered, COMPETITIONS_PER_PAGE).get_page(request.GET.get("page"))
    return render(request, "league/competitions.html", {"page": found, "query": request.GET})


def _digest(competition: Competition) -> Digest:
    return remembered(competition, partial(digest, competition), "digest")
