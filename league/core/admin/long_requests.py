"""Handing a request to a worker, showing its progress, and then giving the worker's answer."""

import re
from collections.abc import Callable, Iterator
from functools import wraps
from typing import Concatenate, ParamSpec

from django.contrib import admin, messages
from django.http import HttpRequest, HttpResponse, QueryDict
from django.middleware.csrf import get_token
from django.shortcuts import redirect, render
from django.template.response import TemplateResponse
from django.utils.translation import gettext as _
from django_htmx.http import HttpResponseClientRefresh

from league.core.admin.site import Link, ToDo
from league.core.models import LongRequest
from league.core.services.long_requests import WorkerRequest, start_long_request
from league.infra.text import is_id

P = ParamSpec("P")
View = Callable[Concatenate[HttpRequest, P], HttpResponse]

MOST_ROWS_IN_A_REQUEST = 4000
"""Rewriting this many matches or players takes about half a second."""
JOB = "_job"
"""In a page's address, this names the job whose progress or answer is shown in its place."""
CSRF = "csrfmiddlewaretoken"


class _HandedOver(Exception):
    def __init__(self, job: LongRequest) -> None:
        self.job = job


def leave_to_worker(request: HttpRequest, rows: int) -> None:
    """If the request has to work through many `rows`, its view goes no further here, and a worker runs it instead.

    Call it before the view changes anything. The request cannot bring a file.
    """
    if rows > MOST_ROWS_IN_A_REQUEST and not isinstance(request, WorkerRequest):
        form = without(request.POST, CSRF).urlencode() if request.method == "POST" else None
        raise _HandedOver(start_long_request(request.user, address_of(request), form))  # type: ignore[arg-type]


def may_take_long(view: View[P]) -> View[P]:
    """For a view that may `leave_to_worker`. Every `page` has it already."""

    @wraps(view)
    def serve(request: HttpRequest, /, *args: P.args, **kwargs: P.kwargs) -> HttpResponse:
        # The view is not called, since the job may have deleted what it is about.
        if JOB in request.GET and request.method == "GET":
            return _progress_or_answer(request)
        try:
            return view(request, *args, **kwargs)
        except _HandedOver as handed_over:
            return redirect(_address_to_wait_at(handed_over.job))

    return serve


def _progress_or_answer(request: HttpRequest) -> HttpResponse:
    """An answer is given once. Reloading it opens the page afresh."""
    wanted, address = request.GET[JOB], address_of(request)
    job = LongRequest.objects.filter(pk=wanted if is_id(wanted) else 0, user=request.user.pk, address=address).first()
    context = {"job": job, "poll": request.get_full_path()}
    if "HX-Request" in request.headers:
        is_live = job and job.is_live
        return render(request, "core/admin/progress.html", context) if is_live else HttpResponseClientRefresh()
    if job is None:
        return redirect(address)
    if not job.finished_at:
        sent = [(name, value) for name, values in QueryDict(job.form).lists() for value in values]
        context |= {**admin.site.each_context(request), "title": _("Working on it"), "sent": sent}
        return TemplateResponse(request, "core/admin/long_request.html", context)
    job.delete()
    if job.page:
        return HttpResponse(re.sub(f'(?<=name="{CSRF}" value=")[^"]*', get_token(request), job.page))
    for level, text in job.messages:
        messages.add_message(request, level, text)
    return redirect(job.destination)


def unseen_answers(request: HttpRequest) -> Iterator[ToDo]:
    """For whoever has left the page, and so would not learn that a form was not saved."""
    for job in LongRequest.objects.filter(user=request.user.pk, form__isnull=False).defer("page", "form"):
        text = (
            _("A form that you sent is being worked on.") if job.is_live else _("A form that you sent has an answer.")
        )
        yield ToDo(text, Link(_("Open it"), _address_to_wait_at(job)))


def _address_to_wait_at(job: LongRequest) -> str:
    return f"{job.address}{'&' if '?' in job.address else '?'}{JOB}={job.pk}"


def address_of(request: HttpRequest, *left_out: str) -> str:
    return f"{request.path}?{without(request.GET, JOB, *left_out).urlencode()}".removesuffix("?")


def without(data: QueryDict, *names: str) -> QueryDict:
    data = data.copy()
    for name in names:
        data.pop(name, None)
    return data
