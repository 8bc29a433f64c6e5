from django.db import models
from django.utils.translation import gettext
from django.utils.translation import gettext_lazy as _

from league.models.competition import Competition
from league.models.fields import TypedJSONField
from league.models.job import Job


class WhatIf(Job):
    """A season's history replayed under other rules. It changes nothing."""

    competition = models.ForeignKey(Competition, models.CASCADE, verbose_name=_("competition"), related_name="what_ifs")
    candidates = TypedJSONField(shape="league.rules.what_if.Rulesets")
    # Whether to add the best settings that can be found for the season's own system.
    search = models.BooleanField(default=False, editable=False)
    findings = TypedJSONField(shape="league.rules.what_if.Findings", null=True)

    class Meta(Job.Meta):
        verbose_name = _("what-if")
        verbose_name_plural = _("what-ifs")

    def __str__(self) -> str:
        return gettext("Other settings for %(name)s") % {"name": self.competition}
