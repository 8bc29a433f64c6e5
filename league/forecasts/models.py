"""A competition's latest forecast, which is also the job that works out the next."""

from dataclasses import dataclass
from datetime import datetime

from django.db import models
from django.utils.translation import gettext
from django.utils.translation import gettext_lazy as _

from league.core.models.competition import Competition
from league.forecasts.rules.simulation import Odds
from league.infra.models import Job, TypedJSONField
from ratings.systems.base import Chances

Revisions = tuple[tuple[int, int], ...]
"""The id and revision of each competition that a forecast follows from, its own last."""


@dataclass
class Outlook:
    revisions: Revisions
    at: datetime
    odds: Odds
    fixtures: dict[int, tuple[tuple[int, ...], Chances]]
    """By match: who is to play, and the first side's chances."""


class Forecast(Job):
    """It is derived from results and ratings, so deleting it loses nothing."""

    competition = models.OneToOneField(
        Competition, models.CASCADE, verbose_name=_("competition"), related_name="forecast"
    )
    # The day and the revisions when it was last asked for. It is asked for again once they differ.
    asked_for = models.TextField(editable=False)
    outlook = TypedJSONField(shape="league.forecasts.models.Outlook", null=True)

    class Meta(Job.Meta):
        verbose_name = _("forecast")
        verbose_name_plural = _("forecasts")

    def __str__(self) -> str:
        return gettext("Forecast of %(name)s") % {"name": self.competition}
