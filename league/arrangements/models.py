"""What players have proposed and agreed, what they share with opponents, and what they have been reminded of."""

from django.conf import settings
from django.db import models
from django.utils.translation import gettext_lazy as _

from league.arrangements.rules import LONGEST_PLACE
from league.core.models.event import Event
from league.core.models.player import Player
from league.infra.models import TypedJSONField


class Arrangement(models.Model):
    """An agreed time stands while other times are proposed, until one of those is picked."""

    match = models.OneToOneField(Event, models.CASCADE, primary_key=True, related_name="arrangement")
    # Raised by every change, which tells a form that is out of date.
    version = models.PositiveIntegerField(default=0)

    # The player, or their team.
    proposed_by = models.ForeignKey(Player, models.SET_NULL, null=True, related_name="+")
    proposed_times = TypedJSONField(shape="league.arrangements.rules.Times", default=tuple)
    proposed_place = models.CharField(max_length=LONGEST_PLACE, blank=True)

    # It is in force only while the match still starts then, since an organiser may move it.
    agreed_at = models.DateTimeField(null=True)
    place = models.CharField(max_length=LONGEST_PLACE, blank=True)
    # The organiser's time that the agreed one replaced, unless it was that of the whole round.
    replaced = models.DateTimeField(null=True)

    about_player = "match__participants__player"
    described_as = _("place of a match")

    class Meta:
        verbose_name = _("arrangement")
        verbose_name_plural = _("arrangements")

    def __str__(self) -> str:
        return f"Arrangement of match {self.match_id}"


class Contact(models.Model):
    """What someone shares with their opponents. It is shown only while the account is that player's."""

    identifies_player = True

    user = models.OneToOneField(settings.AUTH_USER_MODEL, models.CASCADE, primary_key=True, related_name="+")
    player = models.ForeignKey(Player, models.CASCADE, related_name="+")
    phone = models.CharField(max_length=30, blank=True)
    email = models.EmailField(blank=True)

    def __str__(self) -> str:
        return f"Contact details of user {self.user_id}"

    @property
    def dialled(self) -> str:
        """The number for a link. The “(0)” in “+44 (0)20” is not dialled."""
        number = self.phone.replace("(0)", "") if self.phone.startswith("+") else self.phone
        return "".join(each for each in number if each in "+0123456789")


class Preferences(models.Model):
    """It exists only once the user has changed something."""

    user = models.OneToOneField(settings.AUTH_USER_MODEL, models.CASCADE, primary_key=True, related_name="preferences")
    wants_reminders = models.BooleanField(default=True)
    calendar_salt = models.CharField(max_length=32, blank=True)

    def __str__(self) -> str:
        return f"Preferences of user {self.user_id}"


class Reminder(models.Model):
    """The last that a user was told on one topic, so that they are not told it again."""

    user = models.ForeignKey(settings.AUTH_USER_MODEL, models.CASCADE, db_index=False, related_name="+")
    is_nudge = models.BooleanField(default=False)
    topic = models.CharField(max_length=100)
    moment = models.DateTimeField()
    # In whole seconds, which is how their message finds the rows that it covers.
    sent_at = models.DateTimeField()

    class Meta:
        constraints = [models.UniqueConstraint(fields=["user", "is_nudge", "topic"], name="reminder_unique")]

    def __str__(self) -> str:
        return f"Reminder of {self.topic} to user {self.user_id}"
