from typing import Any

from django.core.validators import MaxValueValidator, MinValueValidator, StepValueValidator
from django.db import models
from django.utils.translation import gettext_lazy as _

from league.core.rules.ruleset import Outcome
from league.core.rules.sports import Scoring
from league.infra.models import TypedJSONField
from ratings.events import Score, exact

MAX_MULTIPLIER = 100


class ExactField(models.FloatField):
    """A number with a few decimals, which is read as an `int` if it is whole."""

    def from_db_value(self, value: float | None, expression: object, connection: object) -> Score | None:
        return None if value is None else exact(value)

    def to_python(self, value: Any) -> Any:
        number = super().to_python(value)
        return int(number) if number is not None and float(number).is_integer() else number


class PointsField(ExactField):
    """Points in a league's table."""

    default_validators = [
        MinValueValidator(-32768),
        MaxValueValidator(32767),
        StepValueValidator(0.01, _("Points can have at most two decimals.")),
    ]


class Discipline(models.Model):
    class TeamMode(models.TextChoices):
        COLLABORATIVE = "collaborative", _("Equally: teammates gain and lose the same")
        SHARED_RESOURCE = "shared_resource", _("The lower-rated teammate gains and loses a little more")
        INDIVIDUAL = "individual", _("The lower-rated teammate gains more and loses less")

    name = models.CharField(_("name"), max_length=100, unique=True, help_text=_("The game or sport, such as Darts."))
    team_mode = models.CharField(
        _("teammates share points"), max_length=20, choices=TeamMode, default=TeamMode.COLLABORATIVE
    )
    scoring = TypedJSONField(shape="league.core.rules.sports.Scoring", default=Scoring)

    class Meta:
        ordering = ["name"]
        verbose_name = _("discipline")
        verbose_name_plural = _("disciplines")

    def __str__(self) -> str:
        return self.name


class OutcomeType(models.Model):
    """A way in which a match can end, such as Normal or Forfeit."""

    discipline = models.ForeignKey(Discipline, models.CASCADE, related_name="outcome_types")
    name = models.CharField(_("name"), max_length=50)
    counts = models.BooleanField(_("counts for rating"), default=True)
    stops_early = models.BooleanField(
        _("stops early"), default=False, help_text=_("The match was not played to its end, as when a player retires.")
    )
    multiplier = models.FloatField(
        _("multiplier"),
        default=1,
        validators=[MinValueValidator(0), MaxValueValidator(MAX_MULTIPLIER)],
        help_text=_("Multiplies the rating points at stake: 0.5 halves them."),
    )
    winner_points = PointsField(_("winner's points"), default=3, help_text=_("For leagues only."))
    loser_points = PointsField(_("loser's points"), default=0, help_text=_("For leagues only."))
    is_usual = models.BooleanField(
        _("usual"), default=False, help_text=_("A match gets this outcome unless another is chosen.")
    )
    archived = models.BooleanField(_("archived"), default=False, help_text=_("No longer offered for new matches."))

    class Meta:
        ordering = ["id"]
        verbose_name = _("outcome type")
        verbose_name_plural = _("outcome types")
        constraints = [
            models.UniqueConstraint(fields=["discipline", "name"], name="outcome_name_unique"),
            models.UniqueConstraint(fields=["discipline"], condition=models.Q(is_usual=True), name="one_usual_outcome"),
            models.CheckConstraint(
                condition=models.Q(multiplier__range=(0, MAX_MULTIPLIER)), name="outcome_multiplier_in_range"
            ),
        ]

    def __str__(self) -> str:
        return self.name

    def frozen(self) -> Outcome:
        points = self.winner_points, self.loser_points
        return Outcome(self.pk, self.name, self.counts, float(self.multiplier), *points, self.stops_early)
