import secrets
from dataclasses import replace

from django.conf import settings
from django.core.validators import MaxValueValidator, MinValueValidator
from django.db import models
from django.urls import reverse
from django.utils.translation import gettext_lazy as _

from league.models.discipline import Discipline
from league.models.fields import TypedJSONField
from league.rules.ruleset import Ruleset


def new_token() -> str:
    return secrets.token_urlsafe(18)


class Competition(models.Model):
    """Editable fields are the organiser's options, and a successor inherits them. Services own the rest."""

    class Mode(models.TextChoices):
        RANKED = "ranked", _("Ranked season")
        CHAMPIONSHIP = "championship", _("Championship")
        BRACKET = "bracket", _("Bracket")

    class Status(models.TextChoices):
        DRAFT = "draft", _("Draft")
        OPEN = "open", _("Open")
        FINISHED = "finished", _("Finished")

    class Visibility(models.TextChoices):
        PRIVATE = "private", _("Private: only its players, its staff and people with its link")
        PUBLIC = "public", _("Public: anyone who can reach this site")

    class Confirmation(models.TextChoices):
        INSTANT = "instant", _("At once")
        AUTO = "auto", _("When an opponent confirms, or nobody contests it in time")
        STRICT = "strict", _("When most sides, and at least two, agree")
        STAFF = "staff", _("When an organiser says so")

    class FairPlay(models.TextChoices):
        OFF = "off", _("Off")
        OBSERVE = "observe", _("Observe: open cases, and penalise nobody")
        ENFORCE = "enforce", _("Enforce: open cases, and apply sanctions")

    name = models.CharField(_("name"), max_length=100)
    slug = models.SlugField(_("short name"), unique=True, help_text=_("Used in addresses and commands."))
    discipline = models.ForeignKey(
        Discipline, models.PROTECT, verbose_name=_("discipline"), related_name="competitions"
    )
    mode = models.CharField(_("kind"), max_length=20, choices=Mode, default=Mode.RANKED)
    visibility = models.CharField(_("who can see it"), max_length=10, choices=Visibility, default=Visibility.PRIVATE)
    organisers = models.ManyToManyField(
        settings.AUTH_USER_MODEL, verbose_name=_("organisers"), blank=True, related_name="organised_competitions"
    )
    guests = models.ManyToManyField(
        settings.AUTH_USER_MODEL, verbose_name=_("invited users"), blank=True, related_name="guest_competitions"
    )

    starts_on = models.DateField(_("first day"), null=True, blank=True)
    ends_on = models.DateField(
        _("last day"), null=True, blank=True, help_text=_("Play closes after this day, and the season then finishes.")
    )
    rolls_over = models.BooleanField(
        _("roll over"), default=False, help_text=_("After the last day, open a new season of the same length.")
    )
    inactive_days = models.PositiveSmallIntegerField(
        _("unranked after"),
        null=True,
        blank=True,
        validators=[MinValueValidator(1)],
        help_text=_("Days without a match. Leave empty to keep absent players ranked."),
    )
    carry_over = models.BooleanField(
        _("carry ratings over"), null=True, blank=True, help_text=_("By default, only the margin system does.")
    )
    carry_source = models.ForeignKey(
        "self",
        models.SET_NULL,
        verbose_name=_("carry over from"),
        null=True,
        blank=True,
        related_name="+",
        help_text=_("By default, the discipline's last finished season of the same kind."),
    )
    soft_reset = models.FloatField(
        _("share of a lead kept"),
        default=0.5,
        validators=[MinValueValidator(0), MaxValueValidator(1)],
        help_text=_("0 starts everyone level; 1 keeps the gaps as they were."),
    )
    recompute_tiers = models.BooleanField(
        _("fit tiers to the last season"),
        default=False,
        help_text=_("Set the thresholds from where the last season's players finished, instead of copying them."),
    )
    confirmation = models.CharField(
        _("a reported result counts"), max_length=10, choices=Confirmation, default=Confirmation.AUTO
    )
    confirm_hours = models.PositiveSmallIntegerField(
        _("hours to confirm"),
        default=24,
        validators=[MinValueValidator(1), MaxValueValidator(720)],
        help_text=_("Then an uncontested result counts or, if the sides must agree, goes to the organisers."),
    )
    contest_days = models.PositiveSmallIntegerField(
        _("days to contest"),
        default=7,
        validators=[MaxValueValidator(365)],
        help_text=_("For a result that came to count without being confirmed."),
    )
    fair_play = models.CharField(
        _("fair play"),
        max_length=10,
        choices=FairPlay,
        default=FairPlay.OFF,
        help_text=_("For online games: looks for second accounts and arranged results. Observe for a while first."),
    )

    status = models.CharField(_("status"), max_length=10, choices=Status, default=Status.DRAFT, editable=False)
    ruleset = TypedJSONField(shape="league.rules.ruleset.Ruleset")
    tiers = TypedJSONField(shape="league.rules.shapes.Tiers", default=tuple)
    view_token = models.CharField(max_length=40, unique=True, default=new_token, editable=False)
    # Empty while there is no reporting link. It moves on to the successor, so a printed code outlasts a season.
    report_token = models.CharField(max_length=40, blank=True, editable=False)
    predecessor = models.ForeignKey("self", models.SET_NULL, null=True, editable=False, related_name="successors")
    opened_at = models.DateTimeField(null=True, editable=False)
    finished_at = models.DateTimeField(null=True, editable=False)
    # When a reopened season had finished. Its clock stays there, so that correcting it makes nobody idle or absent.
    paused_at = models.DateTimeField(null=True, editable=False)
    snapshot_at = models.DateTimeField(null=True, editable=False)
    engine_version = models.PositiveSmallIntegerField(default=0, editable=False)
    revision = models.PositiveBigIntegerField(default=0, editable=False)
    # Final matches. Counting a million rows would cost more than the rest of any page.
    match_count = models.PositiveIntegerField(_("matches"), default=0, editable=False)
    owed = models.OneToOneField("Recalculation", models.SET_NULL, null=True, editable=False, related_name="+")

    class Meta:
        verbose_name = _("competition")
        verbose_name_plural = _("competitions")
        constraints = [
            models.CheckConstraint(
                condition=models.Q(starts_on__lte=models.F("ends_on")),
                name="competition_starts_before_it_ends",
                violation_error_message=_("The last day cannot be before the first."),
            ),
            models.CheckConstraint(
                condition=models.Q(rolls_over=False) | models.Q(ends_on__isnull=False),
                name="competition_rolls_over_on_a_date",
                violation_error_message=_("A season needs a last day to roll over."),
            ),
            models.CheckConstraint(
                condition=models.Q(soft_reset__range=(0, 1)),
                name="competition_soft_reset_in_range",
                violation_error_message=_("soft_reset must be a number from 0 to 1."),
            ),
            models.CheckConstraint(
                condition=models.Q(status="open") | models.Q(owed=None), name="competition_owes_only_while_open"
            ),
        ]

    def __str__(self) -> str:
        return self.name

    def get_absolute_url(self) -> str:
        return reverse("standings", args=[self.slug])

    @property
    def view_link(self) -> str:
        # Naming the patterns spares a command from loading the API and the admin, which takes longer than most imports.
        return settings.SITE_URL + reverse("view-link", "league.web.urls", args=[self.view_token])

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
    def is_public(self) -> bool:
        return self.visibility == self.Visibility.PUBLIC

    @property
    def is_rated(self) -> bool:
        """Otherwise it is a championship or a bracket, which has no ledger and never owes a recalculation."""
        return self.mode == self.Mode.RANKED

    @property
    def watches_fair_play(self) -> bool:
        return self.is_rated and self.fair_play != self.FairPlay.OFF

    @property
    def enforces_fair_play(self) -> bool:
        return self.is_rated and self.fair_play == self.FairPlay.ENFORCE

    @property
    def recalculating(self) -> bool:
        return self.owed_id is not None

    @property
    def carries_over(self) -> bool:
        wanted = self.ruleset.engine.carries_everyone if self.carry_over is None else self.carry_over
        return bool(wanted and self.is_rated)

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
        return replace(ruleset, team_mode=self.discipline.team_mode, outcomes=outcomes)
