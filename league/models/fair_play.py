"""What fair play measures. No table here is unique by player, so that two players can always be merged."""

from django.db import models
from django.utils import timezone
from django.utils.translation import gettext_lazy as _

from league.models.competition import Competition
from league.models.job import Job
from league.models.player import Player


class FairPlayPolicy(models.Model):
    """A competition without one uses the defaults."""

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
        # None starts with the competition: until it has statistics, PostgreSQL would read one player's rows through it.
        indexes = [models.Index(fields=["digest", "competition"], name="signal_holders")]

    def __str__(self) -> str:
        return f"{self.kind} of player {self.player_id}"


class Assessment(models.Model):
    """The worst that each set of thresholds has made of a player since the settings last changed."""

    competition = models.ForeignKey(Competition, models.CASCADE, db_index=False, related_name="assessments")
    player = models.ForeignKey(Player, models.CASCADE, related_name="assessments")
    verdict = models.PositiveSmallIntegerField()
    shadow_verdict = models.PositiveSmallIntegerField(null=True)

    class Meta:
        indexes = [models.Index(fields=["competition", "player"], name="assessment_of_player")]

    def __str__(self) -> str:
        return f"Assessment of player {self.player_id}"


class FairPlayCheck(Job):
    competition = models.ForeignKey(Competition, models.CASCADE, related_name="+")
    players = models.JSONField()
    cases_only = models.BooleanField(default=False)

    def __str__(self) -> str:
        return f"Fair play in {self.competition}"


class FairPlayRecord(models.Model):
    """The database refuses to change or delete a row. So it holds plain ids, and no text that anyone has typed."""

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
