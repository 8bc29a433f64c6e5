"""The import wizard: upload, check the columns, settle bad rows, review the names, preview and confirm."""

import re
from collections.abc import Callable, Iterable, Iterator
from dataclasses import replace
from functools import wraps
from typing import Any

from django.contrib import admin, messages
from django.db.models import QuerySet
from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect
from django.utils.translation import gettext as _
from django.utils.translation import gettext_lazy

from league.core.admin.jobs import JobAdmin, progress_of
from league.core.admin.pages import actor, found, page, page_url, render_page
from league.core.admin.questions import Question, ask, posted
from league.core.admin.site import RESULTS, Link, ToDo
from league.core.models import Competition
from league.core.queries.organisers import running_competitions
from league.core.queries.permissions import managed_competitions
from league.importing.forms.answers import ColumnsForm, NamesForm
from league.importing.forms.bad_rows import BadRowsForm
from league.importing.forms.uploads import NEW, CorrectedSheetForm, DestinationForm, UploadForm
from league.importing.models import Import, ImportJob
from league.importing.rules.report import Obstacle, Report
from league.importing.rules.sheets import RowError
from league.importing.services import uploads

STEPS = {
    "columns": gettext_lazy("Columns"),
    "rows": gettext_lazy("Rows"),
    "names": gettext_lazy("Names"),
    "preview": gettext_lazy("Preview"),
}
MOST_LISTED = 100
STALE_ANSWERS = "stale_import_answers"
LEARNT = {
    "lowest_wins": gettext_lazy("the lowest score wins"),
    "negative_scores": gettext_lazy("a score can be negative"),
    "times": gettext_lazy("scores are times"),
    "max_sides": gettext_lazy("a match can have up to %(value)s sides"),
    "part": gettext_lazy("matches are played in sets"),
    "first_side=home": gettext_lazy("the first side is at home"),
    "first_side=white": gettext_lazy("the first side has White"),
}
# The pipeline's messages say which of the command's options would help. Here the form does that.
ADVICE_ON_OPTIONS = re.compile(r" \(see --[\w-]+\)|(?<=[.\n])[^.\n]* --[a-z][^.\n]*\.?")

Step = Callable[[HttpRequest, ImportJob], HttpResponse]


@admin.register(ImportJob)
class ImportJobAdmin(JobAdmin):
    group = RESULTS

    def get_queryset(self, request: HttpRequest) -> QuerySet:
        return uploads.jobs_of(actor(request))

    def menu_links(self, request: HttpRequest) -> Iterable[Link]:
        yield Link(_("Import a spreadsheet"), page_url(Import, "upload"), _("Upload your spreadsheet as it is."))

    def competition_links(self, request: HttpRequest, competition: Competition) -> Iterable[Link]:
        if competition.is_open and competition.mode != Competition.Mode.KNOCKOUT:
            url = page_url(Import, "upload", into=competition.pk)
            yield Link(_("Import a spreadsheet"), url, _("Rows that were imported before are left alone."))

    def to_do(self, request: HttpRequest) -> Iterable[ToDo]:
        for job in self.get_queryset(request).exclude(upload=None).only("file_name"):
            yield ToDo(_("%(file)s has not been imported yet.") % {"file": job}, Link(_("Carry on"), page_url(job)))

    def changelist_view(self, request: HttpRequest, extra_context: Any = None) -> HttpResponse:
        return redirect(page_url(Import, "changelist"))

    def change_view(self, request: HttpRequest, object_id: str, *args: Any, **kwargs: Any) -> HttpResponse:
        job = found(request, ImportJob, object_id)
        return redirect(page_url(job, "preview" if job.report.is_archive else "columns"))


@page(Import, "upload", of_list=True)
def upload(request: HttpRequest) -> HttpResponse:
    initial = {"into": request.GET.get("into", NEW)}
    form = UploadForm(_destinations(request), posted(request), request.FILES or None, initial=initial)

    def begin() -> ImportJob:
        name, data = form.sheet()
        return uploads.begin(actor(request), name, data, form.competition, form.cleaned_data["slug"], form.options())

    question = Question(
        title=_("Import a spreadsheet"),
        text=_("You will check its columns, its names and the table that follows before anything is stored."),
        form=form,
        button=_("Upload"),
        save=begin,
        done=_("The file has been uploaded."),
        back=page_url(Import, "changelist"),
        then=page_url,
    )
    return ask(request, question)


def step(view: Step) -> Step:
    """Decorate a wizard page, to show the progress bar instead while the job runs, and the result once imported."""

    @wraps(view)
    def serve(request: HttpRequest, job: ImportJob) -> HttpResponse:
        if job.is_imported:
            progress = job.competition and job.competition.owed and progress_of(job.competition.owed)
            return _render(request, job, "done", _("Imported"), progress=progress, made=_made_by(request, job))
        if request.method == "POST" and request.POST.get("_attempt") != str(job.attempt):
            messages.warning(request, _("This upload has changed since that page was shown. Check it again."))
            request.session[STALE_ANSWERS] = request.POST.dict()
            return redirect(request.path)
        if job.state != job.State.DONE:
            title = _("Importing") if job.confirmed else _("Reading the file")
            return _render(request, job, "working", title, progress=progress_of(job))
        return view(request, job)

    return page(ImportJob, view.__name__)(serve)


@step
def columns(request: HttpRequest, job: ImportJob) -> HttpResponse:
    corrected = CorrectedSheetForm(posted(request), request.FILES) if "_corrected" in request.POST else None
    if corrected and corrected.is_valid():
        file = corrected.cleaned_data["file"]
        uploads.replace_file(job, file.name, file.read())
        return redirect(request.path)
    form = ColumnsForm(job.choices, job.report, None if corrected else posted(request), is_new=not job.competition)
    if form.is_valid():
        choices = form.revised()
        uploads.revise(job, choices)
        # Whatever was changed is shown again as it has now been read.
        return redirect(page_url(job, "names" if choices == job.choices else "columns"))
    answers = [(ADVICE_ON_OPTIONS.sub("", text).strip(), field) for text, field in form.answers]
    corrected = corrected or CorrectedSheetForm()
    return _render(request, job, "columns", _("Check the columns"), form=form, answers=answers, corrected=corrected)


@step
def rows(request: HttpRequest, job: ImportJob) -> HttpResponse:
    form = BadRowsForm(job.choices, job.report, posted(request))
    form.show_again(request.session.pop(STALE_ANSWERS, {}))
    if form.is_valid():
        choices = form.revised(skips_the_rest="_skip" in request.POST)
        if choices != job.choices:
            uploads.revise(job, choices)
            return redirect(request.path)
        if not form.rows:
            return redirect(page_url(job, "names"))
        form.add_error(None, _("Correct or skip these rows to go on."))
    offered = [(row, _plain(row.bad.errors)) for row in form.rows]
    return _render(request, job, "rows", _("Correct or skip the bad rows"), form=form, offered=offered)


@step
def names(request: HttpRequest, job: ImportJob) -> HttpResponse:
    if job.report.obstacle and (job.report.obstacle.option or not job.choices.same):
        return redirect(page_url(job, "rows" if job.report.bad_rows else "columns"))
    form = NamesForm(job.choices, job.report, posted(request))
    if form.is_valid():
        uploads.revise(job, form.revised())
        return redirect(page_url(job, "names" if "_another" in request.POST else "preview"))
    return _render(request, job, "names", _("Review the names"), form=form)


@step
def preview(request: HttpRequest, job: ImportJob) -> HttpResponse:
    if job.report.obstacle:
        return redirect(page_url(job, "names"))
    if request.method == "POST":
        uploads.confirm(job, regardless=request.POST.get("_save") == "regardless")
        return redirect(request.path)
    return _render(request, job, "preview", _("Preview the table"))


@page(ImportJob, "destination")
def destination(request: HttpRequest, job: ImportJob) -> HttpResponse:
    if job.confirmed:
        return redirect(page_url(job))
    initial = {**job.options, "into": job.competition_id or NEW}
    form = DestinationForm(_destinations(request), posted(request), initial=initial)
    question = Question(
        title=_("Choose where %(file)s goes") % {"file": job},
        form=form,
        button=_("Continue"),
        save=lambda: uploads.redirect_upload(job, form.competition, form.cleaned_data["slug"], form.options()),
        back=page_url(job),
    )
    return ask(request, question)


@page(ImportJob, "discard")
def discard(request: HttpRequest, job: ImportJob) -> HttpResponse:
    if job.is_imported:
        return redirect(page_url(job))
    question = Question(
        title=_("Discard %(file)s") % {"file": job},
        text=_("Nothing has been imported from it."),
        button=_("Discard the upload"),
        save=lambda: uploads.discard(job),
        done=_("The upload has been discarded."),
        back=page_url(job),
        then=lambda _nothing: page_url(Import, "upload"),
        destructive=True,
    )
    return ask(request, question)


def _destinations(request: HttpRequest) -> QuerySet[Competition]:
    """The competitions that can take a sheet. Knockouts cannot, because their matches come from the draw."""
    return running_competitions(request.user).exclude(mode=Competition.Mode.KNOCKOUT)


def _made_by(request: HttpRequest, job: ImportJob) -> list[tuple[Competition, Report]]:
    parts = {part.slug: part for part in job.report.parts}
    return [
        (each, parts[each.slug]) for each in managed_competitions(request.user).filter(slug__in=parts).order_by("pk")
    ]


def _render(request: HttpRequest, job: ImportJob, name: str, title: str, **context: Any) -> HttpResponse:
    report, choices = job.report, job.choices
    has_bad_rows = report.bad_rows or report.corrected or report.skipped_errors or choices.corrections or name == "rows"
    steps = {each: label for each, label in STEPS.items() if each != "rows" or has_bad_rows}
    return render_page(
        request,
        f"importing/admin/{name}.html",
        title,
        job=job,
        report=report,
        obstacle=report.obstacle and _without_advice(report.obstacle),
        notes=[*_learnt(report), *(ADVICE_ON_OPTIONS.sub("", note) for note in report.notes)],
        competition=job.competition,
        into=", ".join(part.name for part in report.parts) or job.competition or job.options["name"],
        skipped_errors=_plain(report.skipped_errors[:MOST_LISTED]),
        tables=report.parts or [report],
        steps=[(label, page_url(job, each), each == name) for each, label in steps.items()],
        most_listed=MOST_LISTED,
        **context,
    )


def _learnt(report: Report) -> Iterator[str]:
    for part in report.parts or [report]:
        words = ((LEARNT.get(name) or LEARNT.get(f"{name}={value}"), value) for name, value in part.learnt.items())
        if facts := ", ".join(str(text) % {"value": value} for text, value in words if text):
            name = part.name or _("the new competition")
            yield _("From the sheet, %(name)s takes these rules: %(facts)s.") % {"name": name, "facts": facts}


def _without_advice(obstacle: Obstacle) -> Obstacle:
    return replace(
        obstacle, message=ADVICE_ON_OPTIONS.sub("", obstacle.message).strip(), errors=_plain(obstacle.errors)
    )


def _plain(errors: list[RowError]) -> list[RowError]:
    return [error._replace(message=ADVICE_ON_OPTIONS.sub("", error.message)) for error in errors]
