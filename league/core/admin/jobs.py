"""Live progress and retrying, for any kind of `Job`."""

from typing import Any, cast

from django.contrib import admin
from django.http import HttpRequest, HttpResponse
from django.template.loader import render_to_string
from django.utils.formats import number_format
from django.utils.timesince import timesince
from django.utils.translation import gettext, gettext_lazy
from django_htmx.http import HttpResponseClientRefresh

from league.core.admin.base import LeagueAdmin
from league.core.admin.pages import page, page_url, site
from league.core.admin.questions import Question, ask
from league.infra import jobs
from league.infra.models import Job
from ratings.errors import Refused


class JobAdmin(LeagueAdmin):
    """Offers the columns `live_progress` and `time_taken`, and serves the pages that `progress_of` relies on."""

    def __init__(self, model: type[Job], admin_site: Any) -> None:
        super().__init__(model, admin_site)
        page(model, "progress")(_poll)
        page(model, "retry")(_retry)

    def retry(self, job: Any) -> None:
        jobs.retry(job)

    @admin.display(description=gettext_lazy("progress"))
    def live_progress(self, job: Job) -> str:
        return progress_of(job)

    @admin.display(description=gettext_lazy("duration"))
    def time_taken(self, job: Job) -> str | None:
        if job.duration is None or job.started_at is None or job.state in (Job.State.WAITING, Job.State.FAILED):
            return None
        if (seconds := job.duration.total_seconds()) < 120:
            return gettext("%(seconds)s s") % {"seconds": number_format(round(seconds, 1), 1)}
        return timesince(job.started_at, job.finished_at)


def progress_of(job: Job) -> str:
    """HTML that keeps itself current, and reloads its page when the job ends."""
    urls = {"poll": page_url(job, "progress"), "retry": page_url(job, "retry")}
    return render_to_string("core/admin/progress.html", {"job": job, **urls})


def _poll(request: HttpRequest, job: Job) -> HttpResponse:
    return HttpResponse(progress_of(job)) if job.is_live else HttpResponseClientRefresh()


def _retry(request: HttpRequest, job: Job) -> HttpResponse:
    if not job.has_failed:
        raise Refused(gettext("It has been tried again already."))
    question = Question(
        title=gettext("Try again: %(job)s") % {"job": job},
        text=gettext("It failed with: %(error)s") % {"error": job.error} if job.error else "",
        button=gettext("Try again"),
        save=lambda: cast(JobAdmin, site.get_model_admin(type(job))).retry(job),
        done=gettext("It will be tried again."),
        back=page_url(job),
    )
    return ask(request, question)
