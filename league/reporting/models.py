"""The state of a result between being reported and being settled. No rating depends on any of it."""

from enum import StrEnum

from django.conf import settings
from django.db import models
from django.utils import timezone
from django.utils.translation import gettext_lazy as _

from league.core.models.event import Event
from league.infra.models import TypedJSONField


class Report(models.Model):
    """A player's report of a result. A result that an organiser entered has no report."""

    class Ending(models.TextChoices):
        CONFIRMED = "confirmed"
        UPHELD = "upheld"
        CORRECTED = "corrected"
        VOIDED = "voided"
        WITHDRAWN = "withdrawn"

    event = models.OneToOneField(Event, models.CASCADE, primary_key=True, related_name="report")
    reporter = models.ForeignKey(settings.AUTH_USER_MODEL, models.SET_NULL, null=True, related_name="+")
    by_link = models.BooleanField(default=False)
    # The hash of a cookie, by which a sender without an account can take their report back.
    device = models.CharField(max_length=64, blank=True)
    sent_at = models.DateTimeField(null=True)
    # Raised by every edit. A confirmation names the version that was on the screen.
    version = models.PositiveIntegerField(default=0)
    # At this time the result becomes final if the competition has a timer. Otherwise the organisers are reminded.
    due_at = models.DateTimeField(null=True)
    contestable_until = models.DateTimeField(null=True)
    # What withdrawing restores, if the match was scheduled.
    scheduled_at = models.DateTimeField(null=True)
    scheduled_sides = TypedJSONField(shape="league.core.rules.results.Sides", null=True)
    # What someone last decided about it, which its players' inboxes show for a while.
    ending = models.CharField(max_length=10, choices=Ending, blank=True)
    ended_at = models.DateTimeField(null=True)

    class Meta:
        indexes = [
            models.Index(fields=["contestable_until"], name="report_contestable"),
            models.Index(fields=["ended_at"], name="report_ended"),
            models.Index(fields=["sent_at"], name="report_sent"),
        ]
        verbose_name = _("reported result")
        verbose_name_plural = _("reported results")

    def __str__(self) -> str:
        return f"Report of match {self.pk}"


class Confirmation(models.Model):
    """A side agrees with the result as it now stands. Reporting it is agreeing with it."""

    event = models.ForeignKey(Event, models.CASCADE, db_index=False, related_name="confirmations")
    side = models.PositiveSmallIntegerField()
    user = models.ForeignKey(settings.AUTH_USER_MODEL, models.SET_NULL, null=True, related_name="+")

    class Meta:
        constraints = [models.UniqueConstraint(fields=["event", "side"], name="side_confirms_once")]

    def __str__(self) -> str:
        return f"Side {self.side} of match {self.event_id}"


class Dispute(models.Model):
    """An objection that staff have yet to rule on. Afterwards only the change log has it."""

    event = models.ForeignKey(Event, models.CASCADE, db_index=False, related_name="disputes")
    user = models.ForeignKey(settings.AUTH_USER_MODEL, models.SET_NULL, null=True, related_name="+")
    reason = models.TextField(_("reason"))
    at = models.DateTimeField(_("when"), default=timezone.now)

    about_player = "event__participants__player"
    described_as = _("objection to a result")

    class Meta:
        constraints = [models.UniqueConstraint(fields=["event", "user"], name="user_contests_once")]

    def __str__(self) -> str:
        return f"Dispute of match {self.event_id}"


class Notice(StrEnum):
    """The kinds of message about a match."""

    REPORTED = "reporting.reported"
    CONTESTED = "reporting.contested"
    SETTLED = "reporting.settled"
    WITHDRAWN = "reporting.withdrawn"
