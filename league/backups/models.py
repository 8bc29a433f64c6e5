from django.utils.translation import gettext_lazy as _

from league.core.models.event import AuditEntry


class Backup(AuditEntry):
    """The log's record that a backup was downloaded. The file itself is never kept."""

    ACTION = "backup.downloaded"

    class Meta:
        proxy = True
        verbose_name = _("backup")
        verbose_name_plural = _("backups")
