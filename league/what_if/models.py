"""A request to try other rules, and what came of it."""

from dataclasses import dataclass
from typing import NamedTuple

from django.db import models
from django.utils.translation import gettext
from django.utils.translation import gettext_lazy as _

from league.core.models.competition import Competition
from league.core.models.jobs import CompetitionJob
from league.core.rules.accuracy import Verdict
from league.core.rules.previews import Move, Position
from league.core.rules.ruleset import Ruleset
from league.infra.models import Job, TypedJSONField
from ratings.evaluation import Comparison

Rulesets = tuple[Ruleset, ...]


class Table(NamedTuple):
    ruleset: Ruleset
    top: list[Position]
    largest_moves: list[Move]
    moved: int


@dataclass
class Findings:
    """The first table and scorecard are those of the season's own rules."""

    tables: list[Table]
    comparison: Comparison
    revision: int
    verdict: Verdict | None = None


class WhatIf(CompetitionJob):
    """A season's history replayed under other rules. It changes nothing."""

    competition = models.ForeignKey(Competition, models.CASCADE, verbose_name=_("competition"), related_name="what_ifs")
    candidates = TypedJSONField(shape="league.what_if.models.Rulesets")
    # Whether to add the best settings that can be found for the season's own system.
    search = models.BooleanField(default=False, editable=False)
    findings = TypedJSONField(shape="league.what_if.models.Findings", null=True)

    class Meta(Job.Meta):
        verbose_name = _("what-if")
        verbose_name_plural = _("what-ifs")

    def __str__(self) -> str:
        return gettext("Other settings for %(name)s") % {"name": self.competition}
