from django.conf import settings
from django.core.validators import MaxLengthValidator, MaxValueValidator, MinValueValidator, RegexValidator
from django.db import models
from django.utils.translation import gettext_lazy as _

from league.core.models.discipline import Discipline
from league.core.rules.names import MAX_DESCRIPTION_LENGTH, PARAGRAPHS


class CompetitionOptions(models.Model):
    """What an organiser chooses for a competition, apart from its rules. A successor inherits these."""

    class Mode(models.TextChoices):
        RANKED = "ranked", _("Ladder")
        LEAGUE = "championship", _("League")
        KNOCKOUT = "bracket", _("Knockout")
        CHALLENGE = "challenge", _("Challenge ladder")

    class Visibility(models.TextChoices):
        PRIVATE = "private", _("Private: only its players, its organisers and people with its link")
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
    description = models.TextField(
        _("description"),
        max_length=MAX_DESCRIPTION_LENGTH,
        validators=[
            MaxLengthValidator(MAX_DESCRIPTION_LENGTH),
            RegexValidator(PARAGRAPHS, _("It cannot contain control characters.")),
        ],
        blank=True,
        db_default="",
        default="",
        help_text=_("Shown on its page: who it is for, when you play, whom to ask. Web addresses become links."),
    )
    discipline = models.ForeignKey(
        Discipline,
        models.PROTECT,
        verbose_name=_("discipline"),
        related_name="competitions",
        help_text=_("The game or sport, with the ways in which its matches can end."),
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
        _("carry ratings over"),
        null=True,
        blank=True,
        help_text=_("By default, ratings are carried over only in the Margin system."),
    )
    carry_source = models.ForeignKey(
        "league.Competition",
        models.SET_NULL,
        verbose_name=_("carry over from"),
        null=True,
        blank=True,
        related_name="+",
        help_text=_("By default, the last finished season of the same game and kind."),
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
        help_text=_("After this, an uncontested result counts. If the sides must agree, the organisers decide."),
    )
    contest_days = models.PositiveSmallIntegerField(
        _("days to contest"),
        default=7,
        validators=[MaxValueValidator(365)],
        help_text=_("For a result that started to count without being confirmed."),
    )
    fair_play = models.CharField(
        _("fair play"),
        max_length=10,
        choices=FairPlay,
        default=FairPlay.OFF,
        help_text=_("For online games: looks for second accounts and arranged results. Observe for a while first."),
    )

    class Meta:
        abstract = True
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
        ]

    @property
    def is_public(self) -> bool:
        return self.visibility == self.Visibility.PUBLIC

    @property
    def is_rated(self) -> bool:
        """Whether this is a ladder. Leagues and knockouts have no ledger, and never need a recalculation."""
        return self.mode == self.Mode.RANKED

    @property
    def is_tournament(self) -> bool:
        """Whether this is a league or a knockout, which have a field of entrants and may have a draw."""
        return self.mode in (self.Mode.LEAGUE, self.Mode.KNOCKOUT)

    @property
    def watches_fair_play(self) -> bool:
        return self.is_rated and self.fair_play != self.FairPlay.OFF

    @property
    def enforces_fair_play(self) -> bool:
        return self.is_rated and self.fair_play == self.FairPlay.ENFORCE
