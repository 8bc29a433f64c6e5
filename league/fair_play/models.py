"""What fair play measures, its cases and its sanctions.

No table of measurements is unique by player, so that two players can always be merged.
"""

from datetime import UTC, date, datetime, timedelta

from django.db import models
from django.utils import timezone
from django.utils.translation import gettext_lazy as _

from league.core.models.competition import Competition
from league.core.models.jobs import CompetitionJob
from league.core.models.player import Player
from league.fair_play.rules.patterns import Trigger
from league.fair_play.rules.sanctions import Tier
from league.infra.models import TypedJSONField

FOREVER = datetime(9000, 1, 1, tzinfo=UTC)

TIERS = {
    Tier.WATCH.value: _("Tier 0: watch"),
    Tier.SOFT.value: _("Tier 1: soft"),
    Tier.MEDIUM.value: _("Tier 2: medium"),
    Tier.HARD.value: _("Tier 3: hard"),
    Tier.COMPETITIVE_BAN.value: _("Permanent competitive ban"),
    Tier.ACCOUNT_BAN.value: _("Account ban"),
}
TRIGGERS = {
    Trigger.SANCTIONED_LINK.value: _("Linked to a sanctioned account"),
    Trigger.RISK.value: _("Signs of a second account"),
    Trigger.WIN_TRADING.value: _("Trading wins"),
    Trigger.FEEDING.value: _("Giving or being given wins"),
    Trigger.RAPID_GAIN.value: _("A very rapid gain"),
    Trigger.REPORTS.value: _("Reports from players"),
    Trigger.STAFF.value: _("An organiser's review"),
    Trigger.REPEAT.value: _("A repeat that may call for a ban"),
}


class FairPlayPolicy(models.Model):
    """A competition's fair play thresholds. A competition without a policy uses the defaults."""

    competition = models.OneToOneField(Competition, models.CASCADE, related_name="fair_play_policy")
    settings = models.JSONField(default=dict)
    shadow = models.JSONField(null=True)
    trusted = models.ManyToManyField(Player, related_name="trusted_by")

    def __str__(self) -> str:
        return f"Fair play in {self.competition}"


class Signal(models.Model):
    """Something that a game said about a player: a keyed hash of an identifier, or a measurement."""

    class Kind(models.TextChoices):
        ADDRESS = "address", _("Network address")
        DEVICE = "device", _("Device")
        PHONE = "phone", _("Phone number")
        PAYMENT = "payment", _("Payment method")
        CREATED = "created"
        MINUTES = "minutes"
        INPUT_ANOMALY = "input_anomaly"
        VPN = "vpn"
        CONTAINER = "container"

    IDENTIFIERS = (Kind.ADDRESS, Kind.DEVICE, Kind.PHONE, Kind.PAYMENT)
    identifies_player = True

    competition = models.ForeignKey(Competition, models.CASCADE, db_index=False, related_name="signals")
    player = models.ForeignKey(Player, models.CASCADE, related_name="signals")
    kind = models.CharField(max_length=20, choices=Kind)
    digest = models.CharField(max_length=64, blank=True)
    value = models.FloatField(null=True)
    expires_at = models.DateTimeField(null=True, db_index=True)

    class Meta:
        # No index starts with the competition. Without statistics, PostgreSQL would use it to find one player's rows.
        indexes = [models.Index(fields=["digest", "competition"], name="signal_holders")]

    def __str__(self) -> str:
        return f"{self.kind} of player {self.player_id}"


class Assessment(models.Model):
    """A player's worst verdict under each set of thresholds since the settings last changed."""

    competition = models.ForeignKey(Competition, models.CASCADE, db_index=False, related_name="assessments")
    player = models.ForeignKey(Player, models.CASCADE, related_name="assessments")
    verdict = models.PositiveSmallIntegerField()
    shadow_verdict = models.PositiveSmallIntegerField(null=True)

    class Meta:
        indexes = [models.Index(fields=["competition", "player"], name="assessment_of_player")]

    def __str__(self) -> str:
        return f"Assessment of player {self.player_id}"


class FairPlayCheck(CompetitionJob):
    competition = models.ForeignKey(Competition, models.CASCADE, related_name="+")
    players = models.JSONField()
    cases_only = models.BooleanField(default=False)

    def __str__(self) -> str:
        return f"Fair play in {self.competition}"


class FairPlayRecord(models.Model):
    """An entry in the fair play log. Rows can never be changed or deleted, so they hold plain ids and no typed text."""

    at = models.DateTimeField(default=timezone.now)
    competition_id = models.BigIntegerField()
    case_id = models.BigIntegerField(null=True, db_index=True)
    player_id = models.BigIntegerField(null=True)
    reviewer_id = models.BigIntegerField(null=True)
    action = models.CharField(max_length=40)
    details = models.JSONField()

    class Meta:
        indexes = [models.Index(fields=["competition_id", "id"], name="fair_play_log")]

    def __str__(self) -> str:
        return self.action


class FairPlayCase(models.Model):
    """A case about one player. It moves to the next season with the signals, so their record stays in one place."""

    class Status(models.TextChoices):
        OPEN = "open", _("Open")
        UPHELD = "upheld", _("Upheld")
        DISMISSED = "dismissed", _("Dismissed")
        JOINED = "joined", _("Part of another case")

    competition = models.ForeignKey(
        Competition, models.CASCADE, verbose_name=_("competition"), related_name="fair_play_cases"
    )
    player = models.ForeignKey(Player, models.CASCADE, verbose_name=_("player"), related_name="fair_play_cases")
    status = models.CharField(_("status"), max_length=10, choices=Status, default=Status.OPEN)
    # When two players with open cases are merged, one case is part of the other until that is closed.
    joined_to = models.ForeignKey("self", models.SET_NULL, null=True, related_name="joined")
    findings = TypedJSONField(shape="league.fair_play.rules.patterns.Findings", default=tuple)
    # The highest that was seen while the case was open.
    risk = TypedJSONField(shape="league.fair_play.rules.risk.Risk", null=True)
    urgent = models.BooleanField(_("urgent"), default=False)
    slows_queue = models.BooleanField(default=False)
    # The earliest match in its first findings, from which the time to detection is measured.
    began_at = models.DateTimeField()
    opened_at = models.DateTimeField(_("opened"))
    closed_at = models.DateTimeField(null=True)
    reason = models.TextField(blank=True)

    about_player = "player"

    class Meta:
        verbose_name = _("fair play case")
        verbose_name_plural = _("fair play cases")
        indexes = [models.Index(fields=["status", "-urgent", "id"], name="case_queue")]
        constraints = [
            models.UniqueConstraint(
                fields=["player", "competition"], condition=models.Q(status="open"), name="one_open_case"
            )
        ]

    def __str__(self) -> str:
        return f"{self._meta.verbose_name} {self.pk}"

    @property
    def is_open(self) -> bool:
        return self.status == self.Status.OPEN

    @property
    def with_joined(self) -> models.QuerySet["FairPlayCase"]:
        return FairPlayCase.objects.filter(models.Q(pk=self.pk) | models.Q(joined_to=self.pk)).order_by("pk")

    @property
    def all_sanctions(self) -> "SanctionQuerySet":
        return Sanction.objects.filter(case__in=self.with_joined)

    @property
    def triggers(self) -> list[Trigger]:
        return [trigger for trigger in Trigger if any(each.trigger == trigger for each in self.findings)]


class SanctionQuerySet(models.QuerySet):
    def holding_in(self, competitions: object) -> "SanctionQuerySet":
        """Give it ids, competitions or a queryset of them."""
        scope = Sanction.competitions.through.objects.filter(
            sanction=models.OuterRef("pk"), competition__in=competitions
        )
        return self.filter(models.Q(site_wide=True) | models.Exists(scope))

    def in_force(self, moment: datetime | None = None) -> "SanctionQuerySet":
        moment = moment or timezone.now()
        return self.deserved().filter(starts_at__lte=moment, ends_at__gt=moment)

    def deserved(self) -> "SanctionQuerySet":
        return self.exclude(lifted=Sanction.Lifted.OVERTURNED)

    def calibrating(self) -> "SanctionQuerySet":
        return self.filter(lifted=Sanction.Lifted.REINSTATED, calibrated_at=None)


class Sanction(models.Model):
    """A sanction on a player. Its dates decide whether it is in force, so no job is needed to end it."""

    class Lifted(models.TextChoices):
        REINSTATED = "reinstated", _("Reinstated")
        OVERTURNED = "overturned", _("Overturned")
        UNENFORCED = "unenforced", _("No longer enforced")

    NO_OFFENCE = (Lifted.OVERTURNED, Lifted.UNENFORCED)
    """A later sanction is not a repeat of one that ended in these ways."""

    case = models.ForeignKey(FairPlayCase, models.CASCADE, related_name="sanctions")
    player = models.ForeignKey(Player, models.CASCADE, related_name="sanctions")
    competitions = models.ManyToManyField(Competition, related_name="sanctions")
    site_wide = models.BooleanField(default=False)
    automatic = models.BooleanField(default=False)
    tier = models.PositiveSmallIntegerField(choices=TIERS)
    trigger = models.CharField(max_length=20, choices=TRIGGERS)
    score = models.FloatField(null=True)
    casual_wait_minutes = models.PositiveSmallIntegerField()
    reason = models.TextField(blank=True)
    starts_at = models.DateTimeField()
    # Always a midnight, because the engine tells time by the day.
    expires_at = models.DateTimeField()
    # When it expires or, if sooner, was lifted.
    ends_at = models.DateTimeField()
    lifted = models.CharField(max_length=10, choices=Lifted, blank=True)
    minutes_when_lifted = models.FloatField(null=True)
    calibrated_at = models.DateTimeField(null=True)

    about_player = "player"

    objects = SanctionQuerySet.as_manager()

    class Meta:
        constraints = [
            models.CheckConstraint(
                condition=models.Q(ends_at__range=(models.F("starts_at"), models.F("expires_at"))),
                name="sanction_ends_within_its_term",
            )
        ]

    def __str__(self) -> str:
        return str(self.get_tier_display())

    @property
    def is_in_force(self) -> bool:
        return not self.lifted and timezone.now() < self.ends_at

    @property
    def is_calibrating(self) -> bool:
        return self.lifted == self.Lifted.REINSTATED and not self.calibrated_at

    @property
    def last_day(self) -> date | None:
        return None if self.expires_at == FOREVER else timezone.localdate(self.expires_at - timedelta(seconds=1))


class Appeal(models.Model):
    """A player's appeal. Organisers record only that an identity check was passed, never what they were shown."""

    class Decision(models.TextChoices):
        REINSTATED = "reinstated", _("Reinstate: lift the sanction, and start a trial period (calibration)")
        OVERTURNED = "overturned", _("Overturn: it was a mistake, so give back the gains that it cost")
        REJECTED = "rejected", _("Reject: the sanction stays")

    class Check(models.TextChoices):
        PHONE = "phone", _("Phone")
        PAYMENT = "payment", _("Payment method")
        IDENTITY = "identity", _("Identity")

    sanction = models.OneToOneField(Sanction, models.CASCADE, related_name="appeal")
    reason = models.TextField()
    made_at = models.DateTimeField()
    decision = models.CharField(max_length=10, choices=Decision, blank=True)
    checks = models.JSONField(default=list)
    answer = models.TextField(blank=True)

    about_player = "sanction__player"
    described_as = _("appeal")

    def __str__(self) -> str:
        return f"Appeal against sanction {self.sanction_id}"


class PlayerReport(models.Model):
    case = models.ForeignKey(FairPlayCase, models.CASCADE, related_name="reports")
    reporter = models.ForeignKey(Player, models.CASCADE, related_name="+")
    matches = models.JSONField()
    reason = models.TextField()
    at = models.DateTimeField()

    about_player = "case__player"
    described_as = _("report about a player")

    def __str__(self) -> str:
        return f"Report in case {self.case_id}"
