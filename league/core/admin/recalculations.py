"""Recalculations, forcing one, and checking that none is needed."""

from collections.abc import Iterable

from django.contrib import admin
from django.http import HttpRequest, HttpResponse
from django.utils.formats import date_format
from django.utils.timezone import localtime
from django.utils.translation import gettext as _
from django.utils.translation import gettext_lazy

from league.core.admin.base import CompetitionFilter
from league.core.admin.jobs import JobAdmin
from league.core.admin.long_requests import unseen_answers
from league.core.admin.pages import actor, page, page_url, render_page
from league.core.admin.preview_jobs import finished_preview_job, waits
from league.core.admin.questions import Question, ask
from league.core.admin.site import RECORDS, Link, ToDo
from league.core.models import Competition, Recalculation
from league.core.queries.cascade import is_long_way_back
from league.core.queries.verification import first_difference
from league.core.services.links import matches_to_relink
from league.core.services.locks import require_open
from league.core.services.recalculation import request_replay, retry_recalculation


@admin.register(Recalculation)
class RecalculationAdmin(JobAdmin):
    group = RECORDS
    summary = gettext_lazy("Ratings being worked out again after a correction or a change of rules.")

    fields = [
        "competition", "why", "changes", "reach", "live_progress", "created_at", "time_taken", "failures",
        "interruptions", "error",
    ]  # fmt: skip
    list_display = ["why", "live_progress", "competition", "created_at", "time_taken"]
    list_filter = ["state", ("competition", CompetitionFilter)]
    list_select_related = ["competition"]
    ordering = ["-pk"]

    @admin.display(description=gettext_lazy("cause"), ordering="cause")
    def why(self, job: Recalculation) -> str:
        return _(job.cause)

    @admin.display(description=gettext_lazy("from"))
    def reach(self, job: Recalculation) -> str:
        return _("The first match") if job.is_full_replay else date_format(localtime(job.since), "DATETIME_FORMAT")

    def retry(self, job: Recalculation) -> None:
        retry_recalculation(job)

    def to_do(self, request: HttpRequest) -> Iterable[ToDo]:
        failed = self.get_queryset(request).filter(finished_at=None, state=Recalculation.State.FAILED)
        for job in failed.select_related("competition"):
            text = _("The numbers of %(name)s are out of date: a recalculation failed.") % {"name": job.competition}
            yield ToDo(text, Link(_("Try again"), page_url(job, "retry")), urgent=True)
        yield from unseen_answers(request)

    def competition_links(self, request: HttpRequest, competition: Competition) -> Iterable[Link]:
        if competition.is_rated and not competition.is_draft:
            url = page_url(Recalculation, "changelist", competition__id__exact=competition.pk)
            yield Link(_("Recalculations"), url, self.summary)


@page(Competition, "replay")
def replay(request: HttpRequest, competition: Competition) -> HttpResponse:
    require_open(competition)
    question = Question(
        title=_("Force a full replay"),
        text=_("Every rating is worked out again from the first match. If the numbers are right, none will change."),
        competition=competition,
        button=_("Replay the season"),
        save=lambda: request_replay(competition, actor(request)),
        done=_("The replay has been started."),
        rows=matches_to_relink(competition) if competition.is_rated else competition.match_count,
    )
    return ask(request, question)


@page(Competition, "verify")
@waits
def verify(request: HttpRequest, competition: Competition) -> HttpResponse:
    found: dict[str, object] = {}
    if request.method == "POST" and is_long_way_back(competition):
        job = finished_preview_job(request, competition, None)
        as_of = job.revision != competition.revision and job.started_at
        found = {"difference": job.answer, "as_of": as_of}
    elif request.method == "POST":
        found = {"difference": first_difference(competition)}
    return render_page(request, "core/admin/verify.html", _("Verify the numbers"), competition=competition, **found)
