"""Past imports and undoing one, starting ratings from a sheet, and downloads."""

from collections.abc import Iterable
from typing import Any

from django.contrib import admin, messages
from django.db.models import QuerySet
from django.http import HttpRequest, HttpResponse, StreamingHttpResponse
from django.shortcuts import redirect
from django.utils.http import content_disposition_header
from django.utils.translation import gettext as _
from django.utils.translation import gettext_lazy, ngettext

from league.core.admin.base import CompetitionFilter, LeagueAdmin
from league.core.admin.jobs import JobAdmin, progress_of
from league.core.admin.pages import actor, found, link_to, page, page_url, render_page
from league.core.admin.previews import MOST_ROWS
from league.core.admin.questions import Question, ask, posted
from league.core.admin.site import RESULTS, RULES, Link, ToDo
from league.core.models import Competition
from league.core.queries.links import hidden_count
from league.core.queries.permissions import visible_competitions
from league.core.services.locks import require_unfinished
from league.core.services.recalculation import catch_up
from league.importing.forms.answers import NamesForm
from league.importing.forms.bad_rows import ForgettingForm
from league.importing.forms.uploads import RatingSheetForm
from league.importing.models import Import, Undoing, Upload
from league.importing.queries.exports import csv_export, exported_sources, json_export
from league.importing.rules.report import Choices
from league.importing.services import undo as undoing
from league.importing.services import uploads
from league.importing.services.ratings import RatingSheet
from league.importing.services.undo import begin_undoing
from league.infra.text import is_id

FORMATS = {"csv": "text/csv; charset=utf-8", "json": "application/json"}


@admin.register(Import)
class ImportAdmin(LeagueAdmin):
    group = RESULTS
    summary = gettext_lazy("Files that have been imported. Each can be undone as a whole.")
    log_actions = {
        "import.done": gettext_lazy("Imported a file"),
        "import.undone": gettext_lazy("Undid an import"),
        "import.answers_forgotten": gettext_lazy("Forgot answers about a sheet's bad rows"),
    }

    list_display = ["file_name", "undo_link", "size", "answers_link", "competition", "at", "actor"]
    list_display_links = None
    list_filter = [("competition", CompetitionFilter)]
    list_select_related = ["competition", "actor"]
    ordering = ["-pk"]

    def get_queryset(self, request: HttpRequest) -> QuerySet:
        return super().get_queryset(request).defer(*Import.PACKED)

    @admin.display(description="")
    def undo_link(self, record: Import) -> str:
        if record.undone_at:
            return _("Undone")
        return link_to(record, "undo", _("Undo")) if record.competition.is_open else ""

    @admin.display(description=gettext_lazy("Bad rows"))
    def answers_link(self, record: Import) -> str:
        count = len(record.corrections)
        text = ngettext("%(count)s row", "%(count)s rows", count) % {"count": f"{count:,}"}
        return link_to(record, "answers", text) if count else ""

    def change_view(self, request: HttpRequest, object_id: str, *args: Any, **kwargs: Any) -> HttpResponse:
        return redirect(_imports_of(found(request, Import, object_id).competition))

    def competition_links(self, request: HttpRequest, competition: Competition) -> Iterable[Link]:
        if competition.imports.exists():
            yield Link(_("Imports"), _imports_of(competition), _("See or undo what was imported."))
        if competition.mode == Competition.Mode.RANKED and not competition.is_finished:
            url = page_url(competition, "rating_sheet")
            yield Link(_("Starting ratings from a sheet"), url, _("A list of names and ratings."), RULES)
        if not competition.is_draft:
            yield Link(_("Export"), page_url(competition, "export"), _("Download the results as CSV or JSON."))


def _imports_of(competition: Competition) -> str:
    return page_url(Import, "changelist", competition__id__exact=competition.pk)


@page(Import, "undo")
def undo(request: HttpRequest, record: Import) -> HttpResponse:
    competition = record.competition
    text = ngettext(
        "Its %(count)s result is removed as if it had never been entered, even if it was corrected since.",
        "Its %(count)s results are removed as if they had never been entered, even those corrected since.",
        record.size,
    )

    text = text % {"count": f"{record.size:,}"} + " " + _("So are any players that it added who are used nowhere else.")
    if not record.size:
        text = _("It added no results.")
    if record.replaced.exists():
        text += " " + _("The matches that it replaced come back.")
    if record.amendments:
        text += " " + _("The matches that it filled in or corrected go back to what they were.")
    text += " " + _("Your answers to its questions are forgotten.")

    def then(job: Undoing | None) -> str:
        if job:
            return page_url(job)
        messages.success(request, _("The import has been undone."))
        if uploads.is_quick(competition) and record.size <= uploads.QUICK_MATCHES:
            catch_up(competition)
            undoing.dismiss_newcomers()
        return page_url(competition)

    question = Question(
        title=_("Undo the import of %(file)s") % {"file": record},
        text=text,
        competition=competition,
        propose=lambda: undoing.propose_undo(record),
        button=_("Undo the import"),
        save=lambda: begin_undoing(record, actor(request)),
        back=_imports_of(competition),
        then=then,
        destructive=True,
    )
    return ask(request, question)


@page(Import, "answers")
def answers(request: HttpRequest, record: Import) -> HttpResponse:
    if not record.corrections:
        messages.info(request, _("That import has no answers about bad rows."))
        return redirect(_imports_of(record.competition))
    form = ForgettingForm(record.corrections, posted(request))
    question = Question(
        title=_("Bad rows in %(file)s") % {"file": record},
        text=_("Later imports follow these answers. If you forget one, its match stays and you are asked again."),
        competition=record.competition,
        form=form,
        button=_("Forget the ticked answers"),
        save=lambda: undoing.forget_corrections(record, form.chosen(), actor(request)),
        done=_("The answers have been forgotten."),
        back=_imports_of(record.competition),
    )
    return ask(request, question)


@page(Competition, "rating_sheet")
def upload_rating_sheet(request: HttpRequest, competition: Competition) -> HttpResponse:
    require_unfinished(competition)
    form = RatingSheetForm(posted(request), request.FILES or None)

    def keep() -> str:
        file = form.cleaned_data["file"]
        report = RatingSheet(competition, data := file.read(), Choices(), actor(request)).report
        upload = uploads.keep_upload(actor(request), file.name, data)
        step = "rating_sheet_names" if report.similar else "rating_sheet_review"
        return page_url(competition, step, upload=upload.pk)

    question = Question(
        title=_("Starting ratings from a sheet"),
        text=_("Anyone who is not in the sheet keeps the starting rating that they have."),
        competition=competition,
        form=form,
        button=_("Upload"),
        save=keep,
        done=_("The file has been uploaded."),
        then=str,
    )
    return ask(request, question)


@page(Competition, "rating_sheet_names")
def review_rating_names(request: HttpRequest, competition: Competition) -> HttpResponse:
    upload = _upload(request)
    report = uploads.rating_sheet(upload, competition, upload.same).report
    form = NamesForm(Choices(same=upload.same), report, posted(request))
    step = "rating_sheet_names" if "_another" in request.POST else "rating_sheet_review"
    question = Question(
        title=_("Review the names"),
        competition=competition,
        form=form,
        button=_("Continue"),
        save=lambda: uploads.revise_rating_sheet(upload, competition, form.revised().same),
        back=page_url(competition, "starting_ratings"),
        then=lambda _nothing: page_url(competition, step, upload=upload.pk),
        template="importing/admin/rating_names.html",
        context={"report": report, "most_listed": MOST_ROWS},
    )
    return ask(request, question)


@page(Competition, "rating_sheet_review")
def review_rating_sheet(request: HttpRequest, competition: Competition) -> HttpResponse:
    upload = _upload(request)
    sheet = uploads.rating_sheet(upload, competition, upload.same)
    question = Question(
        title=_("Starting ratings from a sheet"),
        competition=competition,
        propose=sheet.propose,
        button=_("Use these starting ratings"),
        save=lambda: uploads.use_rating_sheet(sheet, upload),
        done=_("The starting ratings have been set."),
        back=page_url(competition, "starting_ratings"),
        template="importing/admin/ratings.html",
        context={
            "ratings": sheet.lines[:MOST_ROWS],
            "more": max(0, len(sheet.ratings) - MOST_ROWS),
            "report": sheet.report,
            "names_url": page_url(competition, "rating_sheet_names", upload=upload.pk),
        },
    )
    return ask(request, question)


def _upload(request: HttpRequest) -> Upload:
    wanted = request.GET.get("upload", "")
    return uploads.find_upload(int(wanted) if is_id(wanted) else None, actor(request))


@page(Competition, "export")
def export(request: HttpRequest, competition: Competition) -> HttpResponse:
    sources = exported_sources(competition, visible_competitions(request.user))
    if (kind := request.GET.get("format", "")) not in FORMATS:
        hidden = hidden_count(competition, sources)
        return render_page(request, "importing/admin/export.html", _("Export"), competition=competition, hidden=hidden)
    pieces = json_export(competition, sources) if kind == "json" else csv_export(competition)
    disposition = content_disposition_header(as_attachment=True, filename=f"{competition.slug}.{kind}")
    return StreamingHttpResponse(  # type: ignore[return-value]
        pieces, FORMATS[kind], headers={"Content-Disposition": disposition}
    )


@admin.register(Undoing)
class UndoingAdmin(JobAdmin):
    competition_path = "record__competition"
    in_menu = False

    def to_do(self, request: HttpRequest) -> Iterable[ToDo]:
        failed = self.get_queryset(request).filter(state=Undoing.State.FAILED, record__competition__status="open")
        for pk, file in failed.values_list("pk", "record__file_name"):
            text = _("The import of %(file)s could not be undone.") % {"file": file}
            yield ToDo(text, Link(_("See why"), page_url(Undoing(pk=pk))))

    def changelist_view(self, request: HttpRequest, extra_context: Any = None) -> HttpResponse:
        return redirect(page_url(Import, "changelist"))

    def change_view(self, request: HttpRequest, object_id: str, *args: Any, **kwargs: Any) -> HttpResponse:
        undoing = found(request, Undoing, object_id)
        if undoing.finished_at:
            messages.success(request, _("The import has been undone."))
            return redirect(page_url(undoing.competition))
        context = {"competition": undoing.competition, "progress": progress_of(undoing)}
        return render_page(request, "importing/admin/undoing.html", str(undoing), **context)
