"""Channels, their members, and the messages that the site keeps up to date in them."""

from datetime import datetime

from django.conf import settings
from django.db import models
from django.utils import timezone
from django.utils.translation import gettext
from django.utils.translation import gettext_lazy as _

from league.core.models import Competition, Player
from league.core.models.jobs import CompetitionJob
from league.infra.models import Job

LONGEST_ID = 64


class PlatformName(models.TextChoices):
    DISCORD = "discord", "Discord"
    SLACK = "slack", "Slack"


class Secret(models.Model):
    """A token or key that was entered on the set-up page."""

    name = models.CharField(max_length=40, unique=True)
    value = models.TextField()

    def __str__(self) -> str:
        return self.name


class Channel(models.Model):
    """A channel that is tied to a competition. It moves on to each next season."""

    platform = models.CharField(_("platform"), max_length=10, choices=PlatformName)
    workspace = models.CharField(_("workspace or server id"), max_length=LONGEST_ID)
    uid = models.CharField(_("channel id"), max_length=LONGEST_ID)
    competition = models.ForeignKey(
        Competition, models.CASCADE, verbose_name=_("competition"), related_name="chat_channels"
    )
    # Its members are let in on this organiser's word. Empty if a command on the server tied it.
    tied_by = models.ForeignKey(settings.AUTH_USER_MODEL, models.SET_NULL, null=True, editable=False, related_name="+")
    active = models.BooleanField(_("switched on"), default=True)
    trouble = models.TextField(_("why posts fail"), blank=True, editable=False)
    voice_channels = models.BooleanField(_("a voice channel for each team"), default=False)
    tier_roles = models.BooleanField(_("a role for each tier"), default=False)

    class Meta:
        verbose_name = _("chat channel")
        verbose_name_plural = _("chat channels")
        constraints = [models.UniqueConstraint(fields=["platform", "workspace", "uid"], name="chat_channel_unique")]

    def __str__(self) -> str:
        return f"{self.get_platform_display()} {self.uid}"


class Member(models.Model):
    """The account that somebody in a chat acts as. `services.members` explains how they get one."""

    platform = models.CharField(_("platform"), max_length=10, choices=PlatformName)
    uid = models.CharField(_("member id"), max_length=LONGEST_ID)
    user = models.ForeignKey(
        settings.AUTH_USER_MODEL, models.CASCADE, verbose_name=_("account"), related_name="chat_members"
    )

    class Meta:
        verbose_name = _("chat member")
        verbose_name_plural = _("chat members")
        constraints = [models.UniqueConstraint(fields=["platform", "uid"], name="chat_member_unique")]

    def __str__(self) -> str:
        return f"{self.get_platform_display()} {self.uid}"


class Claim(models.Model):
    """A member says that a name on the roster is theirs, and waits for an organiser."""

    identifies_player = True

    channel = models.ForeignKey(Channel, models.CASCADE, related_name="claims")
    uid = models.CharField(max_length=LONGEST_ID)
    player = models.ForeignKey(Player, models.CASCADE, related_name="+")

    class Meta:
        constraints = [models.UniqueConstraint(fields=["channel", "uid"], name="chat_claim_unique")]

    def __str__(self) -> str:
        return f"A claim to player {self.player_id}"


class Delivery(CompetitionJob):
    """Sends a channel's owed posts, oldest first. Whatever is owed while it waits or runs joins it."""

    channel = models.ForeignKey(Channel, models.CASCADE, related_name="deliveries")
    tries = models.PositiveIntegerField(default=0)

    is_outgoing = True

    class Meta(Job.Meta):
        verbose_name = _("chat delivery")
        verbose_name_plural = _("chat deliveries")

    def __str__(self) -> str:
        return gettext("Posts to %(channel)s") % {"channel": self.channel}

    @property
    def competition(self) -> Competition:
        return self.channel.competition

    @classmethod
    def owed_since(cls) -> datetime | None:
        """One that waits for its next try does not count: the platform is at fault, and this site is not."""
        return cls.objects.due().order_by("due_at").values_list("due_at", flat=True).first()


class Post(models.Model):
    """A message in a channel that follows its subject. It holds ids, and is put into words each time it is sent."""

    RESULT, CLAIM, CHALLENGE, QUEUE, LOBBY = "result", "claim", "challenge", "queue", "lobby"

    channel = models.ForeignKey(Channel, models.CASCADE, db_index=False, related_name="posts")
    kind = models.CharField(max_length=20)
    # The id of what it is about. Its kind says in which table, and the row may be gone.
    subject = models.BigIntegerField()
    # Empty until it has been posted.
    message_id = models.CharField(max_length=LONGEST_ID, blank=True)
    # Empty while the message is up to date.
    delivery = models.ForeignKey(Delivery, models.SET_NULL, null=True, related_name="posts")
    # Each change raises it, so that one which comes while the message is being sent is not lost.
    version = models.PositiveIntegerField(default=0)
    # Its place in the delivery's line.
    owed_at = models.DateTimeField(default=timezone.now)
    worded_at = models.DateTimeField(null=True, db_index=True)
    # A hash of what was last sent, so that an edit which changes nothing is left out.
    digest = models.CharField(max_length=64, blank=True)
    created_at = models.DateTimeField(default=timezone.now)

    class Meta:
        constraints = [models.UniqueConstraint(fields=["channel", "kind", "subject"], name="chat_post_unique")]
        indexes = [models.Index(fields=["subject", "kind"], name="chat_post_subject")]

    def __str__(self) -> str:
        return f"A post about {self.kind} {self.subject}"


class Furnishing(models.Model):
    """Something that the site has made on a Discord server, such as a voice channel or a role."""

    workspace = models.CharField(max_length=LONGEST_ID)
    kind = models.CharField(max_length=20)
    key = models.CharField(max_length=200)
    outside_id = models.CharField(max_length=LONGEST_ID)

    class Meta:
        constraints = [models.UniqueConstraint(fields=["workspace", "kind", "key"], name="chat_furnishing_unique")]

    def __str__(self) -> str:
        return f"{self.kind} {self.outside_id}"
