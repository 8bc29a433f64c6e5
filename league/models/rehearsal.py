from django.db import models
from django.utils.translation import gettext

from league.models.competition import Competition
from league.models.fields import TypedJSONField
from league.models.job import Job


class Rehearsal(Job):
    """A replay that is too long for a request, and stores no ratings: a preview or, without a change, a check."""

    competition = models.ForeignKey(Competition, models.CASCADE, db_index=False, related_name="rehearsals")
    # The same for every request that asks the same thing.
    key = models.CharField(max_length=64)
    # When it was asked for. Its result is out of date at any other.
    revision = models.PositiveBigIntegerField()
    change = TypedJSONField(shape="league.rules.rehearsal.Sketch", null=True)
    forecast = TypedJSONField(shape="league.rules.rehearsal.Forecast", null=True)
    # The first difference that verifying found.
    answer = models.TextField(blank=True)

    class Meta(Job.Meta):
        constraints = [models.UniqueConstraint(fields=["competition", "key"], name="rehearsal_unique")]

    def __str__(self) -> str:
        return gettext("A trial replay of %(name)s") % {"name": self.competition}
