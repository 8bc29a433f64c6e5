import secrets
from dataclasses import replace

from django.conf import settings
from django.db import models
from django.urls import reverse
from django.utils.translation import gettext_lazy as _

from league.core.models.competition_options import CompetitionOptions
from league.core.rules.ruleset import Ruleset
from league.infra.models import TypedJSONField

Counts = dict[int, int]


def new_token() -> str:
    return secrets.token_urlsafe(18)


class Competition(CompetitionOptions):
    """A ladder, league or knockout: the organiser's options, plus the state that services maintain."""

    class Status(models.TextChoices):
        DRAFT = "draft", _("Draft")
        OPEN = "open", _("Open")
        FINISHED = "finished", _("Finished")

    status = models.CharField(_("status"), max_length=10, choices=Status, default=Status.DRAFT, editable=False)
    ruleset = TypedJSONField(shape="league.core.rules.ruleset.Ruleset")
    tiers = TypedJSONField(shape="league.core.rules.results.Tiers", default=tuple)
    # The secret in the view link. Consecutive seasons and their play-offs share it.
    view_token = models.CharField(max_length=40, db_index=True, default=new_token, editable=False)
    # Empty while there is no reporting link. It moves on to the successor, so a printed code outlasts a season.
    report_token = models.CharField(max_length=40, blank=True, editable=False)
    predecessor = models.ForeignKey("self", models.SET_NULL, null=True, editable=False, related_name="successors")
    # True if the previous season already had a next season, which the first release allowed.
    is_extra_successor = models.BooleanField(db_default=False, default=False, editable=False)
    # When the previous season finished. It stays as it is if either season is reopened.
    took_over_at = models.DateTimeField(null=True, editable=False)
    # The first season of the ladder whose ratings this competition's results move. A ladder has none.
    counts_for = models.ForeignKey("self", models.SET_NULL, null=True, editable=False, related_name="+")
    # For each competition that has matches linked into this ladder, by id: how many of them count.
    linked_counts = TypedJSONField(shape="league.core.models.competition.Counts", default=dict)
    keeps_unlimited_decay = models.BooleanField(
        _("decay stays unlimited"), db_default=False, default=False, editable=False
    )
    opened_at = models.DateTimeField(null=True, editable=False)
    finished_at = models.DateTimeField(null=True, editable=False)
    # When a reopened season originally finished. Its clock stays at that time, so that reopening it for a correction
    # does not make players idle or absent.
    paused_at = models.DateTimeField(null=True, editable=False)
    snapshot_at = models.DateTimeField(null=True, editable=False)
    engine_version = models.PositiveSmallIntegerField(default=0, editable=False)
    revision = models.PositiveBigIntegerField(default=0, editable=False)
    # The number of final matches. It is stored because counting a million rows would be too slow for a page.
    match_count = models.PositiveIntegerField(_("matches"), default=0, editable=False)
    owed = models.OneToOneField("Recalculation", models.SET_NULL, null=True, editable=False, related_name="+")

    class Meta:
        verbose_name = _("competition")
        verbose_name_plural = _("competitions")
        constraints = [
            *CompetitionOptions.Meta.constraints,
            models.CheckConstraint(
                condition=models.Q(status="open") | models.Q(owed=None), name="competition_owes_only_while_open"
            ),
            models.UniqueConstraint(
                fields=["predecessor"], condition=models.Q(is_extra_successor=False), name="season_has_one_successor"
            ),
        ]

    def __str__(self) -> str:
        return self.name

    def get_absolute_url(self) -> str:
        return reverse("standings", args=[self.slug])

    def query_facts(self) -> dict[str, object]:
        """What a prepared query may branch on. Of `linked_counts`, that is only whether there are any."""
        return {"mode": self.mode, "visibility": self.visibility, "linked_counts": bool(self.linked_counts)}

    @property
    def view_link(self) -> str:
        # Name the URL module, so that a command need not load the API and admin, which takes longer than most imports.
        return settings.SITE_URL + reverse("view-link", "league.core.views.competitions", args=[self.view_token])

    @property
    def is_draft(self) -> bool:
        return self.status == self.Status.DRAFT

    @property
    def is_open(self) -> bool:
        return self.status == self.Status.OPEN

    @property
    def is_finished(self) -> bool:
        return self.status == self.Status.FINISHED

    @property
    def recalculating(self) -> bool:
        return self.owed_id is not None

    @property
    def carries_over(self) -> bool:
        wanted = self.ruleset.engine.carries_everyone if self.carry_over is None else self.carry_over
        return bool(wanted and self.is_rated)

    @property
    def share_carried(self) -> float:
        """The share of last season's leads that the published ratings include, or that a draft will include."""
        if self.owed and self.owed.former_share is not None:
            return self.owed.former_share
        is_carried = self.carries_over and (self.is_draft or self.starting_ratings.filter(carried=True).exists())
        return self.soft_reset if is_carried else 0

    @property
    def lacks_decay_limit(self) -> bool:
        """Whether decay has no season limit, and the organisers have not chosen to keep it that way."""
        return self.next_rules.decays_without_limit and not self.keeps_unlimited_decay

    @property
    def rules(self) -> Ruleset:
        """The rules in force: the frozen copy or, in draft, whatever the discipline says now."""
        return self.following_discipline(self.ruleset) if self.is_draft else self.ruleset

    @property
    def next_rules(self) -> Ruleset:
        """The rules that will be in force once the owed recalculation is published."""
        return (self.owed and self.owed.ruleset) or self.rules

    def following_discipline(self, ruleset: Ruleset) -> Ruleset:
        outcomes = tuple(each.frozen() for each in self.discipline.outcome_types.all())
        ruleset = replace(ruleset, team_mode=self.discipline.team_mode, outcomes=outcomes)
        return ruleset.with_scoring(self.discipline.scoring)


class OlderViewLink(models.Model):
    """An earlier view link of a competition. It keeps working until the current link is replaced."""

    competition = models.ForeignKey(Competition, models.CASCADE, related_name="older_view_links")
    token = models.CharField(max_length=40)

    class Meta:
        constraints = [models.UniqueConstraint(fields=["token", "competition"], name="older_view_link_unique")]

    def __str__(self) -> str:
        return f"An older link to {self.competition}"
