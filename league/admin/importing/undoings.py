"""Watching a large import being undone."""

from collections.abc import Iterable
from typing import Any

from django.contrib import admin, messages
from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect
from django.utils.translation import gettext as _

from league.admin.jobs import JobAdmin, progress_of
from league.admin.pages import found, page_url, render_page
from league.admin_site import Link, ToDo
from league.models import Import, Undoing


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
        return render_page(request, "admin/league/undoing.html", str(undoing), **context)
