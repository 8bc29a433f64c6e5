"""The list of queues, and each one's page."""

from django.db.models import QuerySet
from django.http import HttpRequest, HttpResponse
from django.shortcuts import get_object_or_404, redirect, render
from django_htmx.http import HttpResponseClientRefresh

from league.models import Competition, Queue
from league.queries.queues.finding import visible_queues, with_crowds
from league.web.access import competition_page, page, view_tokens
from league.web.queues.screen import live_state, render_queue


@page
def queues(request: HttpRequest) -> HttpResponse:
    return _choose_among(request, _visible(request), base="league/base.html")


@competition_page
def competition_queues(request: HttpRequest, competition: Competition) -> HttpResponse:
    return _choose_among(request, competition.queues.all(), base="league/competition.html", competition=competition)


@page
def queue(request: HttpRequest, slug: str) -> HttpResponse:
    return render_queue(request, visible_queue(request, slug))


@page
def live(request: HttpRequest, slug: str) -> HttpResponse:
    context = live_state(request, visible_queue(request, slug))
    if context["layout"] != request.GET.get("layout"):
        return HttpResponseClientRefresh()
    return render(request, "league/queues/live.html", context)


def visible_queue(request: HttpRequest, slug: str) -> Queue:
    return get_object_or_404(_visible(request), slug=slug)


def _visible(request: HttpRequest) -> QuerySet[Queue]:
    return visible_queues(request.user, view_tokens(request))


def _choose_among(request: HttpRequest, queues: QuerySet[Queue], **context: object) -> HttpResponse:
    found = [queue for queue in with_crowds(queues) if queue.is_open]
    if len(found) == 1:
        return redirect(found[0])
    return render(request, "league/queues/list.html", {"queues": found, **context})
