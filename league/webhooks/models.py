from datetime import datetime
from uuid import uuid4

from django.core.validators import URLValidator
from django.db import models
from django.utils import timezone
from django.utils.translation import gettext_lazy as _

from league.core.models.competition import Competition
from league.core.models.jobs import CompetitionJob
from league.infra.models import Job
from league.webhooks.rules import new_secret


class Topic(models.TextChoices):
    """A new one also needs its entry in `SWITCHES`, and its words in `queries.announcements`."""

    FINAL = "match.final", _("Result")
    CORRECTED = "match.corrected", _("Corrected result")
    VOIDED = "match.voided", _("Voided result")
    DISPUTED = "match.disputed", _("Disputed result")
    FINISHED = "season.finished", _("Season finished")
    LOBBY_FOUND = "lobby.found", _("Match found")
    LOBBY_STARTED = "lobby.started", _("Match started")
    LOBBY_CHANGED = "lobby.changed", _("Players or server changed")
    LOBBY_ENDED = "lobby.ended", _("Lobby ended")
    TEST = "test", _("Test")


SWITCHES = {
    Topic.FINAL: "results",
    Topic.CORRECTED: "results",
    Topic.VOIDED: "results",
    Topic.DISPUTED: "disputes",
    Topic.FINISHED: "seasons",
    Topic.LOBBY_FOUND: "lobbies",
    Topic.LOBBY_STARTED: "lobbies",
    Topic.LOBBY_CHANGED: "lobbies",
    Topic.LOBBY_ENDED: "lobbies",
}


class WebhookQuerySet(models.QuerySet):
    def told_of(self, competition: Competition | None, topic: Topic) -> "WebhookQuerySet":
        concerned = models.Q(competition=competition)
        if competition and competition.is_public:
            concerned |= models.Q(competition=None)
        return self.filter(concerned, active=True, **{SWITCHES[topic]: True})


class Webhook(models.Model):
    class Format(models.TextChoices):
        DISCORD = "discord", _("Discord message")
        SLACK = "slack", _("Slack message")
        JSON = "json", _("Signed JSON")

    name = models.CharField(_("name"), max_length=100, help_text=_("Such as the channel that it posts to."))
    format = models.CharField(_("format"), max_length=10, choices=Format, default=Format.DISCORD)
    url = models.CharField(
        _("address"),
        max_length=1000,
        validators=[URLValidator(["https", "http"])],
        help_text=_("In Discord: Edit Channel › Integrations › Webhooks › Copy Webhook URL."),
    )
    competition = models.ForeignKey(
        Competition,
        models.CASCADE,
        verbose_name=_("competition"),
        null=True,
        blank=True,
        related_name="webhooks",
        help_text=_("Leave empty for every public competition. A private one is sent only to its own webhooks."),
    )
    results = models.BooleanField(_("final, corrected and voided results"), default=True)
    disputes = models.BooleanField(_("disputes, without their reasons"), default=True)
    seasons = models.BooleanField(_("finished seasons"), default=True)
    lobbies = models.BooleanField(_("matches found by queues"), default=False)
    active = models.BooleanField(_("switched on"), default=True)
    secret = models.CharField(_("signing secret"), max_length=60, default=new_secret, editable=False)
    # The receiver's rate limit, which holds for every delivery to it.
    quiet_until = models.DateTimeField(default=timezone.now, editable=False)

    objects = WebhookQuerySet.as_manager()

    class Meta:
        verbose_name = _("webhook")
        verbose_name_plural = _("webhooks")

    def __str__(self) -> str:
        return self.name


class WebhookDelivery(CompetitionJob):
    """It holds ids, and is put into words as it is sent, so the log keeps no name that anonymising should erase."""

    # With a constraint, deleting a webhook could make a match that is being recorded just then fail.
    webhook = models.ForeignKey(
        Webhook, models.CASCADE, verbose_name=_("webhook"), db_constraint=False, related_name="deliveries"
    )
    competition = models.ForeignKey(
        Competition, models.CASCADE, verbose_name=_("competition"), null=True, related_name="+"
    )
    topic = models.CharField(_("about"), max_length=30, choices=Topic)
    subjects = models.JSONField(default=list)
    message_id = models.UUIDField(_("message id"), default=uuid4)
    tries = models.PositiveIntegerField(_("tries"), default=0)
    status_code = models.PositiveSmallIntegerField(_("answer"), null=True)
    answer = models.TextField(_("text of the answer"), blank=True)

    is_outgoing = True

    class Meta(Job.Meta):
        verbose_name = _("webhook delivery")
        verbose_name_plural = _("webhook deliveries")
        indexes = [
            *Job.Meta.indexes,
            models.Index(fields=["webhook", "id"], condition=models.Q(finished_at=None), name="webhookdelivery_line"),
        ]

    def __str__(self) -> str:
        return f"{self.get_topic_display()} → {self.webhook}"

    @classmethod
    def owed_since(cls) -> datetime | None:
        """One that waits for its next try does not count: the receiver is at fault, and this site is not."""
        return cls.objects.due().order_by("due_at").values_list("due_at", flat=True).first()
