"""What an organiser decides about a queue."""

from functools import cached_property
from typing import Any

from django.db import models
from django.urls import reverse
from django.utils import timezone
from django.utils.translation import gettext_lazy as _

from league.core.models.competition import Competition
from league.infra.db.prepared import prepared
from league.infra.models import TypedJSONField
from league.queues import rules
from league.queues.rules.servers import Failure
from league.queues.rules.widening import Reach, Tiers

MAX_LABEL_LENGTH = 40


def listed_names(text: str) -> tuple[str, ...]:
    return tuple(dict.fromkeys(filter(None, map(str.strip, text.split(",")))))


class Queue(models.Model):
    class Preset(models.TextChoices):
        COMMUNITY = "community", _("Community: widens until everyone gets a game")
        PHASED = "phased", _("Phased: own region and tier first, then further afield")
        QUICK = "quick", _("Quick: short waits, with handicaps for uneven teams")
        COMPETITIVE = "competitive", _("Competitive: close matches, however long they take")

    name = models.CharField(_("name"), max_length=100)
    slug = models.SlugField(
        _("short name"), unique=True, blank=True, help_text=_("Used in addresses. By default it follows the name.")
    )
    team_size = models.PositiveSmallIntegerField(_("players in a team"), default=2)
    competition = models.ForeignKey(
        Competition,
        models.CASCADE,
        verbose_name=_("season"),
        null=True,
        blank=True,
        related_name="queues",
        help_text=_("Its ratings balance the teams, and whoever can see it can queue."),
    )
    casual = models.BooleanField(
        _("casual"), default=False, help_text=_("Matches are not recorded or rated. Without a season, they never are.")
    )
    active = models.BooleanField(_("open to players"), default=True)
    preset = models.CharField(_("how it searches"), max_length=20, choices=Preset, default=Preset.COMMUNITY)
    platforms = models.CharField(
        _("platforms"), max_length=200, blank=True, help_text=_("With commas between, such as: PC, Xbox, PlayStation.")
    )
    maps = models.CharField(
        _("maps"),
        max_length=1000,
        blank=True,
        default="",
        db_default="",
        help_text=_("With commas between. Settings says whether one is drawn, voted for or left after bans."),
    )
    # Another feature shows this queue, and must hear of every change. The other queues are spared asking.
    is_followed = models.BooleanField(default=False, db_default=False, editable=False)
    # Only where they depart from the defaults.
    settings = models.JSONField(default=dict, blank=True, editable=False)

    class Meta:
        verbose_name = _("queue")
        verbose_name_plural = _("queues")

    def __str__(self) -> str:
        return self.name

    def get_absolute_url(self) -> str:
        return reverse("queue", args=[self.slug])

    @property
    def ranked_season(self) -> Competition | None:
        return None if self.casual else self.competition

    @property
    def is_open(self) -> bool:
        season, today = self.competition, timezone.localdate()
        in_play = season is None or (
            season.is_open and (season.starts_on or today) <= today <= (season.ends_on or today)
        )
        return self.active and in_play

    @cached_property
    def options(self) -> rules.QueueSettings:
        return rules.QueueSettings.configure(self.settings)

    @cached_property
    def rules(self) -> rules.Queue:
        """Raises `Refused` if the rows do not add up to a queue that could work."""
        return rules.Queue(
            self.team_size,
            tuple(map(rules.Step._make, _steps(self))),
            self.options,
            tuple(map(rules.Role._make, _roles(self))),
            tuple(rules.Region(name, continent, listed_names(near)) for name, continent, near in _regions(self)),
            listed_names(self.platforms),
            favours_first_team=bool(self.competition and self.competition.ruleset.scoring.first_side),
            maps=listed_names(self.maps),
        )


@prepared
def _steps(queue: Queue) -> models.QuerySet["QueueStep", Any]:
    return queue.steps.values_list(*rules.Step._fields)


@prepared
def _roles(queue: Queue) -> models.QuerySet["QueueRole", Any]:
    return queue.roles.values_list(*rules.Role._fields)


@prepared
def _regions(queue: Queue) -> models.QuerySet["QueueRegion", Any]:
    return queue.regions.values_list(*rules.Region._fields)


class QueueStep(models.Model):
    REACHES = {
        Reach.TIMED.value: _("Widening with time"),
        Reach.OWN.value: _("Own region"),
        Reach.ADJACENT.value: _("Adjacent regions"),
        Reach.CONTINENT.value: _("Own continent"),
        Reach.ANYWHERE.value: _("Anywhere"),
    }
    TIERS = {
        Tiers.ANY.value: _("Any"),
        Tiers.OWN.value: _("Own tier"),
        Tiers.ONE_MIXED_PARTY.value: _("One mixed party a team"),
    }

    queue = models.ForeignKey(Queue, models.CASCADE, related_name="steps")
    after = models.PositiveIntegerField(_("after seconds"))
    window = models.PositiveIntegerField(_("rating window ±"), null=True, blank=True, help_text=_("Empty is no limit."))
    gap = models.PositiveIntegerField(
        _("largest team gap"),
        null=True,
        blank=True,
        help_text=_("Between the teams' average ratings. Empty is no limit."),
    )
    handicaps = models.BooleanField(_("handicaps"), default=False)
    reach = models.CharField(_("regions"), max_length=20, choices=REACHES, default=Reach.TIMED.value)
    tiers = models.CharField(_("tiers"), max_length=20, choices=TIERS, default=Tiers.ANY.value)
    party_size = models.PositiveSmallIntegerField(_("for parties from"), default=1)

    class Meta:
        ordering = ["party_size", "after"]
        verbose_name = _("step")
        verbose_name_plural = _("search schedule")

    def __str__(self) -> str:
        return f"{self.after} s"


class QueueRole(models.Model):
    queue = models.ForeignKey(Queue, models.CASCADE, related_name="roles")
    name = models.CharField(_("name"), max_length=MAX_LABEL_LENGTH)
    minimum = models.PositiveSmallIntegerField(_("fewest in a team"), default=0)
    maximum = models.PositiveSmallIntegerField(_("most in a team"), null=True, blank=True)
    weight = models.FloatField(_("rarity weight"), default=1.0)
    party_maximum = models.PositiveSmallIntegerField(
        _("most with a full party"),
        null=True,
        blank=True,
        help_text=_("For a team with a party that covers every minimum by itself."),
    )

    class Meta:
        ordering = ["pk"]
        verbose_name = _("role")
        verbose_name_plural = _("roles")

    def __str__(self) -> str:
        return self.name


class QueueRegion(models.Model):
    queue = models.ForeignKey(Queue, models.CASCADE, related_name="regions")
    name = models.SlugField(_("name"), max_length=MAX_LABEL_LENGTH, db_index=False)
    continent = models.CharField(_("continent"), max_length=MAX_LABEL_LENGTH, blank=True)
    adjacent = models.CharField(_("next to"), max_length=400, blank=True, help_text=_("Regions, with commas between."))

    class Meta:
        ordering = ["pk"]
        verbose_name = _("region")
        verbose_name_plural = _("regions")

    def __str__(self) -> str:
        return self.name


class QueueReview(models.Model):
    """A figure that went past its limit, until an organiser has looked at it."""

    class Measure(models.TextChoices):
        ACCEPTANCE = "acceptance", _("Too few lobbies are accepted")
        REMATCHES = "rematches", _("Too many lobbies are rematches")
        BACKFILL = "backfill", _("Too few open seats are filled")
        GAP = "gap", _("The teams are too far apart")

    queue = models.ForeignKey(Queue, models.CASCADE, related_name="reviews")
    region = models.CharField(max_length=MAX_LABEL_LENGTH, blank=True)
    measure = models.CharField(max_length=20, choices=Measure)
    value = models.FloatField()
    limit = models.FloatField()
    raised_at = models.DateTimeField(default=timezone.now)
    closed_at = models.DateTimeField(null=True)

    class Meta:
        constraints = [
            models.UniqueConstraint(
                fields=["queue", "region", "measure"], condition=models.Q(closed_at=None), name="review_is_open_once"
            )
        ]

    def __str__(self) -> str:
        return self.get_measure_display()


class GameServer(models.Model):
    queue = models.ForeignKey(Queue, models.CASCADE, db_index=False, related_name="servers")
    name = models.SlugField(_("name"), max_length=MAX_LABEL_LENGTH, db_index=False)
    region = models.CharField(_("region"), max_length=MAX_LABEL_LENGTH, blank=True)
    # Only ever shown. The site connects to no game server.
    address = models.CharField(_("address for players"), max_length=200, blank=True)

    reported_at = models.DateTimeField(_("last heard from"), null=True, editable=False)
    score = models.FloatField(_("score"), default=1, editable=False)
    benched_until = models.DateTimeField(default=timezone.now, editable=False)
    failed_connections = models.PositiveSmallIntegerField(default=0, editable=False)
    tick_delay = models.FloatField(default=0, editable=False)
    handshakes = TypedJSONField(shape="league.queues.rules.servers.Handshakes", default=tuple)

    class Meta:
        ordering = ["name"]
        verbose_name = _("game server")
        verbose_name_plural = _("game servers")
        constraints = [models.UniqueConstraint(fields=["queue", "name"], name="server_name_unique")]

    def __str__(self) -> str:
        return self.name


class ServerFailure(models.Model):
    KINDS = {
        Failure.SLOW_HANDSHAKE.value: _("Taken out of use after a slow connection"),
        Failure.FAILED_CONNECTION.value: _("A connection failed"),
        Failure.UNREACHABLE.value: _("Taken out of use after repeated failed connections"),
        Failure.DEGRADED.value: _("Ping or packet loss rose during a match"),
    }

    server = models.ForeignKey(GameServer, models.CASCADE, related_name="failures")
    kind = models.CharField(max_length=20, choices=KINDS)
    at = models.DateTimeField(default=timezone.now)

    def __str__(self) -> str:
        return self.get_kind_display()
