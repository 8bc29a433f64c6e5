from django.conf import settings
from django.db import models
from django.utils import timezone
from django.utils.translation import gettext_lazy as _

from league.models.competition import Competition
from league.models.event import Event


class AuditEntry(models.Model):
    """Who changed what, and when. `before` and `after` name players by id only, so anonymising reaches the log."""

    at = models.DateTimeField(_("when"), default=timezone.now)
    actor = models.ForeignKey(
        settings.AUTH_USER_MODEL, models.SET_NULL, verbose_name=_("who"), null=True, related_name="+"
    )
    competition = models.ForeignKey(
        Competition, models.CASCADE, verbose_name=_("competition"), null=True, related_name="audit_entries"
    )
    # The entry outlives an event that is removed.
    event = models.ForeignKey(Event, models.DO_NOTHING, null=True, db_constraint=False, related_name="audit_entries")
    action = models.CharField(_("what"), max_length=40)
    before = models.JSONField(null=True)
    after = models.JSONField(null=True)
    reason = models.TextField(_("reason"), blank=True)

    class Meta:
        verbose_name = _("log entry")
        verbose_name_plural = _("change log")

    def __str__(self) -> str:
        return self.action
