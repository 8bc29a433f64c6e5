"""Downloading the whole site."""

from tempfile import TemporaryFile
from typing import Any

from django.conf import settings
from django.contrib import admin, messages
from django.core.exceptions import PermissionDenied
from django.db.models import QuerySet
from django.http import FileResponse, HttpRequest
from django.utils import timezone
from django.utils.translation import gettext as _
from django.utils.translation import gettext_lazy

from league.backups.models import Backup
from league.backups.services import hand_out_backup
from league.core.admin.base import LeagueAdmin
from league.core.admin.pages import actor, render_page
from league.core.admin.site import SITE
from ratings.errors import Refused


@admin.register(Backup)
class BackupAdmin(LeagueAdmin):
    group = SITE
    competition_path = None
    summary = gettext_lazy("The whole site in one file, to keep safe or to move it.")
    log_actions = {Backup.ACTION: gettext_lazy("Backup downloaded")}

    def get_queryset(self, request: HttpRequest) -> QuerySet:
        return super().get_queryset(request).filter(competition=None, action=Backup.ACTION)

    def changelist_view(self, request: HttpRequest, extra_context: Any = None) -> Any:
        if not self.has_view_permission(request):
            raise PermissionDenied
        if request.method == "POST":
            try:
                return _download(request)
            except (Refused, OSError) as error:
                messages.error(request, _("The backup could not be made: %(why)s") % {"why": error})
        latest = self.get_queryset(request).select_related("actor").order_by("-pk")[:10]
        return render_page(request, "backups/admin/backups.html", _("Backups"), latest=latest)


def _download(request: HttpRequest) -> FileResponse:
    """Write to a file first, so a slow download holds no transaction and a failure sends no partial backup."""
    file = TemporaryFile(dir=settings.HOME)  # noqa: SIM115
    hand_out_backup(file, actor(request))
    file.seek(0)
    name = f"ladderhouse-{timezone.localtime():%Y-%m-%d-%H%M}.backup"
    return FileResponse(file, as_attachment=True, filename=name)
