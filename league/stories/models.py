"""What has been read from the results, which can always be read again, and who wants the weekly digest."""

from django.conf import settings
from django.db import models
from django.utils.translation import gettext
from django.utils.translation import gettext_lazy as _

from league.core.models.competition import Competition
from league.core.models.event import Event
from league.core.models.player import Player
from league.infra.models import Job, TypedJSONField


class Chronicle(Job):
    """A competition's season in figures, which is also the job that brings all its stories up to date."""

    competition = models.OneToOneField(
        Competition, models.CASCADE, verbose_name=_("competition"), related_name="chronicle"
    )
    # The competition's revision and `rules.EDITION` when it was last asked for. It is asked for again once they differ.
    revision = models.PositiveBigIntegerField(default=0, editable=False)
    edition = models.PositiveSmallIntegerField(default=0, editable=False)
    # A hash of the rules that its bookmarks were made under, and the earliest result that has been changed since.
    rules = models.CharField(max_length=64, blank=True, editable=False)
    changed_since = models.DateTimeField(null=True, editable=False)
    # Null until the results have been read once.
    read_at = models.DateTimeField(null=True, editable=False)
    summary = TypedJSONField(shape="league.stories.rules.Summary", null=True)

    class Meta(Job.Meta):
        verbose_name = _("stories")
        verbose_name_plural = _("stories")

    def __str__(self) -> str:
        return gettext("Stories of %(name)s") % {"name": self.competition}


class Bookmark(models.Model):
    """The `Story` after the first `position` results. `at` and `number` are those of the last one."""

    competition = models.ForeignKey(Competition, models.CASCADE, related_name="bookmarks")
    position = models.PositiveIntegerField()
    at = models.DateTimeField()
    number = models.BigIntegerField()
    story = models.BinaryField()

    def __str__(self) -> str:
        return f"Bookmark at result {self.position}"


class Week(models.Model):
    """There is one only for a week that had a result."""

    competition = models.ForeignKey(Competition, models.CASCADE, db_index=False, related_name="weeks")
    monday = models.DateField()
    summary = TypedJSONField(shape="league.stories.rules.Summary")

    class Meta:
        constraints = [models.UniqueConstraint(fields=["competition", "monday"], name="week_unique")]

    def __str__(self) -> str:
        return f"Week of {self.monday}"


class Award(models.Model):
    """Its keys are not checked, since a match or player may go while it is being worked out. Pages join them."""

    is_derived = True

    competition = models.ForeignKey(
        Competition, models.CASCADE, db_index=False, db_constraint=False, related_name="awards"
    )
    kind = models.CharField(max_length=20)
    player = models.ForeignKey(Player, models.CASCADE, db_index=False, db_constraint=False, related_name="+")
    figure = models.PositiveIntegerField()
    # For an award of the whole season, it is the player's last win.
    match = models.ForeignKey(
        Event, models.DO_NOTHING, null=True, db_index=False, db_constraint=False, related_name="+"
    )
    # The id of the match's competition, if it only counts for this one. Not every reader may see it.
    source = models.BigIntegerField(null=True)
    at = models.DateTimeField()
    position = models.PositiveIntegerField()

    class Meta:
        verbose_name = _("award")
        verbose_name_plural = _("awards")
        indexes = [
            models.Index(fields=["match", "competition"], name="award_of_match"),
            models.Index(fields=["competition", "at", "position", "id"], name="award_history"),
            models.Index(fields=["player", "competition", "at", "position", "id"], name="award_of_player"),
            models.Index(fields=["competition", "kind", "figure", "position", "id"], name="award_ranking"),
        ]

    def __str__(self) -> str:
        return f"Award ({self.kind}) to player {self.player_id}"


class Digest(models.Model):
    """It exists while the organisers have the competition's weekly digest switched on."""

    competition = models.OneToOneField(Competition, models.CASCADE, primary_key=True, related_name="digest")
    # The Monday of the last week that has been dealt with.
    last_week = models.DateField()

    class Meta:
        verbose_name = _("weekly digest")
        verbose_name_plural = _("weekly digests")

    def __str__(self) -> str:
        return f"Digest of competition {self.competition_id}"


class DigestReader(models.Model):
    """It exists once the user has been sent a digest, or has said whether they want it."""

    user = models.OneToOneField(settings.AUTH_USER_MODEL, models.CASCADE, primary_key=True, related_name="+")
    is_wanted = models.BooleanField(default=True)
    last_week = models.DateField(null=True)

    def __str__(self) -> str:
        return f"Digest choices of user {self.user_id}"
