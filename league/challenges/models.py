"""A challenge ladder's facts, other than its matches, and the list that is derived from them all."""

from django.db import models
from django.utils import timezone
from django.utils.translation import gettext_lazy as _
from django.utils.translation import pgettext_lazy

from league.core.models.competition import Competition
from league.core.models.event import Event
from league.core.models.player import Player
from league.infra.models import TypedJSONField


class ListChange(models.Model):
    """Anything other than a result that bears on the list. Deleting the row takes it back."""

    class Kind(models.TextChoices):
        # These come before everything else, whenever they were entered, in the order of their ids.
        START = "start", _("Started in the list")
        JOIN = "join", _("Joined")
        LEAVE = "leave", pgettext_lazy("has gone", "Left")
        PLACE = "place", _("Moved by an organiser")
        HOLIDAY = "holiday", _("Went on holiday")

    competition = models.ForeignKey(Competition, models.CASCADE, db_index=False, related_name="list_changes")
    player = models.ForeignKey(Player, models.PROTECT, related_name="list_changes")
    # The player's id at the time. After a merge, it tells whose change this would be if the merge were undone.
    made_for = models.BigIntegerField()
    kind = models.CharField(max_length=10, choices=Kind)
    at = models.DateTimeField(default=timezone.now)
    place = models.PositiveSmallIntegerField(null=True)
    until = models.DateTimeField(null=True)

    class Meta:
        indexes = [models.Index(fields=["competition", "at"], name="list_change_history")]

    def __str__(self) -> str:
        return f"{self.player}: {self.get_kind_display()}"


class Challenge(models.Model):
    class State(models.TextChoices):
        WAITING = "waiting", _("Waiting for an answer")
        ACCEPTED = "accepted", _("Accepted")
        PLAYED = "played", pgettext_lazy("state of a match", "Played")
        DECLINED = "declined", _("Declined")
        UNANSWERED = "unanswered", _("Not accepted in time")
        UNPLAYED = "unplayed", _("Not played in time")
        LAPSED = "lapsed", _("Ran out without a forfeit")
        WITHDRAWN = "withdrawn", _("Withdrawn")
        CANCELLED = "cancelled", _("Cancelled")

    OPEN = (State.WAITING, State.ACCEPTED)
    FORFEITED = (State.DECLINED, State.UNANSWERED, State.UNPLAYED)

    competition = models.ForeignKey(
        Competition, models.CASCADE, verbose_name=_("competition"), related_name="challenges"
    )
    challenger = models.ForeignKey(Player, models.PROTECT, verbose_name=_("challenger"), related_name="+")
    defender = models.ForeignKey(Player, models.PROTECT, verbose_name=_("challenged"), related_name="+")
    state = models.CharField(_("status"), max_length=10, choices=State, default=State.WAITING)
    made_at = models.DateTimeField(_("when"), default=timezone.now)
    # The deadline for accepting it, and then for playing it. It is empty once the challenge has ended.
    due_at = models.DateTimeField(_("deadline"), null=True)
    # When its players have agreed to play.
    starts_at = models.DateTimeField(null=True)
    # If time ran out now, the defender would not be to blame: they cannot answer, or have offered or agreed a time.
    is_excused = models.BooleanField(default=False)
    match = models.ForeignKey(Event, models.SET_NULL, null=True, related_name="+")

    class Meta:
        verbose_name = _("challenge")
        verbose_name_plural = _("challenges")
        constraints = [
            *(
                models.UniqueConstraint(
                    fields=["competition", role], condition=models.Q(due_at__isnull=False), name=f"{role}_has_one_open"
                )
                for role in ("challenger", "defender")
            ),
            models.CheckConstraint(
                condition=models.Q(state__in=["waiting", "accepted"], due_at__isnull=False)
                | (~models.Q(state__in=["waiting", "accepted"]) & models.Q(due_at=None)),
                name="challenge_is_due_while_open",
            ),
        ]

    def __str__(self) -> str:
        return f"{self.challenger} – {self.defender}"

    @property
    def is_open(self) -> bool:
        return self.state in self.OPEN

    @property
    def is_waiting(self) -> bool:
        return self.state == self.State.WAITING

    @property
    def is_forfeited(self) -> bool:
        return self.state in self.FORFEITED

    @property
    def has_result(self) -> bool:
        """For an open challenge, this is a result that awaits confirmation."""
        return self.match is not None and not self.match.is_scheduled

    @property
    def player_ids(self) -> tuple[int, int]:
        return self.challenger_id, self.defender_id


class ListState(models.Model):
    """Whether a ladder's stored list is up to date, and when its deadlines were last checked."""

    competition = models.OneToOneField(Competition, models.CASCADE, primary_key=True, related_name="+")
    # The list has to be worked out afresh. That is done before the transaction ends.
    is_stale = models.BooleanField(default=False)
    # When the timer last came by. A long gap means that the site was down.
    watched_at = models.DateTimeField(default=timezone.now)

    def __str__(self) -> str:
        return f"The list of competition {self.competition_id}"


class Rung(models.Model):
    """The place and record of someone who is in the list, or has been. It is derived from the history."""

    competition = models.ForeignKey(Competition, models.CASCADE, db_index=False, related_name="rungs")
    player = models.ForeignKey(Player, models.PROTECT, related_name="rungs")
    rank = models.PositiveIntegerField(null=True)
    played = models.PositiveIntegerField()
    won = models.PositiveIntegerField()
    drawn = models.PositiveIntegerField()
    away_until = models.DateTimeField(null=True)
    moves = TypedJSONField(shape="league.challenges.rules.Moves")

    class Meta:
        constraints = [models.UniqueConstraint(fields=["competition", "player"], name="rung_unique")]

    def __str__(self) -> str:
        return f"{self.competition}: {self.player}"


class MatchShift(models.Model):
    """How a final match moved its two players in the list. It is derived from the history."""

    # Unconstrained, so that removing a million matches elsewhere does not search this table for each of them.
    match = models.OneToOneField(Event, models.DO_NOTHING, primary_key=True, db_constraint=False, related_name="+")
    competition = models.ForeignKey(Competition, models.CASCADE, related_name="shifts")
    first_before = models.PositiveIntegerField()
    second_before = models.PositiveIntegerField()
    first_after = models.PositiveIntegerField()
    second_after = models.PositiveIntegerField()

    def __str__(self) -> str:
        return f"The places in match {self.match_id}"
