"""Waiting for a replay that is too long for a request, and then sending the same request again."""

from functools import wraps
from typing import ParamSpec

from django.http import HttpRequest, HttpResponse
from django.shortcuts import render
from django.utils.translation import gettext as _
from django_htmx.http import trigger_client_event

from league.core.admin.long_requests import CSRF, View, address_of, without
from league.core.admin.pages import page, page_url, render_page
from league.core.models import Competition, PreviewJob
from league.core.queries.previews import Change
from league.core.services.long_requests import WorkerRequest
from league.core.services.preview_jobs import see_through, start_preview_job
from league.infra.text import is_id

P = ParamSpec("P")

AGAIN = "_again"
"""In a form or an address, this asks for a new answer in place of one that is kept."""


class _NotReady(Exception):
    def __init__(self, job: PreviewJob) -> None:
        self.job = job


def finished_preview_job(
    request: HttpRequest, competition: Competition, change: Change | None, intent: str = ""
) -> PreviewJob:
    """The finished job for this address and `intent`. Until there is one, a view that `waits` goes no further."""
    afresh = AGAIN in request.GET or AGAIN in request.POST
    job = start_preview_job(competition, f"{address_of(request, AGAIN)} {intent}", change, afresh=afresh)
    if isinstance(request, WorkerRequest):
        see_through(job, request.progress)
    if not job.finished_at:
        raise _NotReady(job)
    return job


def waits(view: View[P]) -> View[P]:
    @wraps(view)
    def serve(request: HttpRequest, /, *args: P.args, **kwargs: P.kwargs) -> HttpResponse:
        try:
            return view(request, *args, **kwargs)
        except _NotReady as waiting:
            return _waiting_page(request, waiting.job)

    return serve


@page(Competition, "rehearsal")
def poll(request: HttpRequest, competition: Competition) -> HttpResponse:
    wanted = request.GET.get("id", "")
    job = competition.preview_jobs.defer("change").filter(pk=wanted if is_id(wanted) else 0).first()
    response = render(request, "core/admin/progress.html", _progress(job)) if job else HttpResponse()
    return response if job and job.is_live else trigger_client_event(response, "previewed")


def _waiting_page(request: HttpRequest, job: PreviewJob) -> HttpResponse:
    """A page that waits for the job, then resends the form. It omits the pressed button, so nothing is saved."""
    is_post = request.method == "POST"
    sent = without(request.POST if is_post else request.GET, AGAIN, "_save", "_add", CSRF)
    return render_page(
        request,
        "core/admin/waiting.html",
        _("Working it out"),
        competition=job.competition,
        address=address_of(request, AGAIN),
        sent=[(name, value) for name, values in sent.lists() for value in values],
        **_progress(job),
    )


def _progress(job: PreviewJob) -> dict[str, object]:
    return {"job": job, "poll": page_url(job.competition, "rehearsal", id=job.pk)}
