"""A competition's courts and hours, and who has been called to them. A match's time and court are in its `Timing`."""

from datetime import timedelta

from django.db import models
from django.utils.translation import gettext_lazy as _

from league.core.models.competition import Competition
from league.core.models.event import Event
from league.infra.models import TypedJSONField


class Timetable(models.Model):
    """What the organisers last made a timetable from. A competition without one shows nothing of this feature."""

    competition = models.OneToOneField(Competition, models.CASCADE, primary_key=True, related_name="+")
    courts = TypedJSONField(shape="league.timetables.rules.match_day.Courts")
    hours = TypedJSONField(shape="league.timetables.rules.match_day.AllHours")
    match_minutes = models.PositiveSmallIntegerField()
    rest_minutes = models.PositiveSmallIntegerField()
    # The last shift, while it can be undone. The matches that it moved have this as their `moved_at`.
    shifted_at = models.DateTimeField(null=True)
    shifted_by = models.SmallIntegerField(default=0)

    class Meta:
        verbose_name = _("timetable")
        verbose_name_plural = _("timetables")

    def __str__(self) -> str:
        return f"Timetable of competition {self.competition_id}"

    @property
    def length(self) -> timedelta:
        return timedelta(minutes=self.match_minutes)

    @property
    def rest(self) -> timedelta:
        return timedelta(minutes=self.rest_minutes)


class Call(models.Model):
    """A match's real time on its court. It belongs to the match, so a fixture that gets a new one is called afresh."""

    event = models.OneToOneField(Event, models.CASCADE, primary_key=True, related_name="+")
    competition = models.ForeignKey(Competition, models.CASCADE, related_name="+")
    court = models.CharField(max_length=30)
    called_at = models.DateTimeField(db_index=True)
    # When its result was saved. Its players rest from then, even if the result is voided.
    ended_at = models.DateTimeField(null=True)

    def __str__(self) -> str:
        return f"Call of match {self.event_id}"
