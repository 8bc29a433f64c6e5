from datetime import UTC, datetime

from django.db import models
from django.utils.translation import gettext_lazy as _

from league.models.competition import Competition
from league.models.fields import TypedJSONField
from league.models.job import Job

BEGINNING = datetime(100, 1, 1, tzinfo=UTC)
"""Before every event. Recalculating from here is a full replay."""


class Recalculation(Job):
    """A competition is stale from `since` until this is published. Later changes join the unfinished one."""

    competition = models.ForeignKey(
        Competition, models.CASCADE, verbose_name=_("competition"), related_name="recalculations"
    )
    cause = models.CharField(_("cause"), max_length=200)
    changes = models.PositiveIntegerField(_("changes served"), default=1)
    since = models.DateTimeField(_("from"))
    # The earliest point that changed after the running attempt began.
    changed_since = models.DateTimeField(null=True)
    # New rules wait here, to be published together with their numbers.
    ruleset = TypedJSONField(shape="league.rules.ruleset.Ruleset", null=True)
    # The share of last season's leads in the published ratings, if this changes it.
    former_share = models.FloatField(null=True)
    engine_version = models.PositiveSmallIntegerField()

    class Meta(Job.Meta):
        verbose_name = _("recalculation")
        verbose_name_plural = _("recalculations")
        constraints = [
            models.UniqueConstraint(
                fields=["competition"], condition=models.Q(finished_at=None), name="one_recalculation_owed"
            )
        ]

    def __str__(self) -> str:
        return f"{self.competition}: {self.cause}"

    @property
    def is_full_replay(self) -> bool:
        return self.since == BEGINNING
