"""The list of queues, and each one's page."""

from urllib.parse import urlsplit

from django.contrib import messages
from django.db.models import QuerySet
from django.http import Http404, HttpRequest, HttpResponse
from django.shortcuts import get_object_or_404, redirect, render
from django.urls import reverse
from django.utils.translation import gettext as _
from django_htmx.http import HttpResponseClientRedirect, HttpResponseClientRefresh

from league.models import Competition, Queue
from league.queries.queues.finding import visible_queues, with_crowds
from league.rules.ids import is_id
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
    """The page names its queue by id as well, so that it can follow one whose address changes."""
    pk = request.GET.get("id", "")
    queue = _visible(request).filter(pk=pk).first() if is_id(pk) else visible_queue(request, slug)
    if queue is None:
        if not request.user.is_authenticated:
            raise Http404
        messages.warning(request, _("That queue has been deleted, or is no longer open to you. You are not in it."))
        return HttpResponseClientRedirect(reverse("queues"))
    context = live_state(request, queue)
    if context["layout"] == request.GET.get("layout"):
        return render(request, "league/queues/live.html", context)
    # Reloading a page that answered a form would send the form again.
    address = queue.get_absolute_url()
    if urlsplit(request.headers.get("HX-Current-URL", address)).path == address:
        return HttpResponseClientRefresh()
    party = request.GET.get("party")
    return HttpResponseClientRedirect(reverse("queue", args=[queue.slug], query={"party": party} if party else None))


def visible_queue(request: HttpRequest, slug: str) -> Queue:
    return get_object_or_404(_visible(request), slug=slug)


def _visible(request: HttpRequest) -> QuerySet[Queue]:
    return visible_queues(request.user, view_tokens(request))


def _choose_among(request: HttpRequest, queues: QuerySet[Queue], **context: object) -> HttpResponse:
    found = [queue for queue in with_crowds(queues) if queue.is_open]
    if len(found) == 1:
        return redirect(found[0])
    return render(request, "league/queues/list.html", {"queues": found, **context})
