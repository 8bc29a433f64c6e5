"""Matches and other events, which everything in ledger.py is derived from, and the change log."""

from datetime import date
from enum import Enum, auto
from typing import ClassVar

from django.conf import settings
from django.db import models
from django.urls import reverse
from django.utils import timezone
from django.utils.translation import gettext_lazy as _

from league.core.models.competition import Competition
from league.core.models.discipline import OutcomeType
from league.core.models.player import Player
from league.infra.models import TypedJSONField
from ratings.errors import Outdated
from ratings.events import players_of


class Event(models.Model):
    """Events of every kind share a table, which gives them one order: by time, then `number`."""

    class Kind(models.TextChoices):
        MATCH = "match", _("Match")
        ADJUSTMENT = "adjustment", _("Adjustment")
        REVERSAL = "reversal", _("Reversal")
        QUEUE_DAY = "queue_day", _("Day in a queue")
        # For these two, `amount` is the day on which gains count again. A suspension also ends tier protection.
        FREEZE = "freeze", _("Freeze")
        SUSPENSION = "suspension", _("Suspension")
        RESET = "reset", _("Reset")
        # Holds the place of another competition's match in a ladder's history. See `queries/links.py`.
        LINK = "link", _("Match of another competition")

    class Status(models.TextChoices):
        SCHEDULED = "scheduled", _("Scheduled")
        REPORTED = "reported", _("Reported")
        DISPUTED = "disputed", _("Disputed")
        FINAL = "final", _("Final")
        VOID = "void", _("Void")
        # Void, but it stays in the rated history, where a later reversal hands its points back.
        REVERSED = "reversed", _("Void, with its points handed back")
        # Deleted by the next recalculation, which first needs its ledger entries to rewind.
        REMOVED = "removed", _("Removed")

    COUNTED = frozenset({Status.FINAL.value, Status.REVERSED.value})
    RESULTS = (Kind.MATCH, Kind.LINK)
    FREEZES = (Kind.FREEZE, Kind.SUSPENSION)
    UNSETTLED = (Status.REPORTED, Status.DISPUTED)
    VOIDS = (Status.VOID, Status.REVERSED)

    competition = models.ForeignKey(
        Competition, models.CASCADE, verbose_name=_("competition"), db_index=False, related_name="events"
    )
    kind = models.CharField(max_length=10, choices=Kind, default=Kind.MATCH)
    status = models.CharField(_("status"), max_length=10, choices=Status, default=Status.FINAL)
    at = models.DateTimeField(_("when"))
    # The calendar day as an ordinal. It is stored so that changing the site's time zone changes no rating.
    day = models.PositiveIntegerField()
    sides = TypedJSONField(shape="league.core.rules.results.Sides")
    outcome = models.ForeignKey(OutcomeType, models.PROTECT, null=True, db_index=False, related_name="+")
    statistics = TypedJSONField(shape="league.core.rules.results.StatisticsByPlayer", null=True)
    amount = models.IntegerField(_("points"), null=True)
    reason = models.TextField(_("reason"), blank=True, db_default="")
    # A plain id: a foreign key would have every bulk write and delete search this table for rows that point back.
    reverses = models.BigIntegerField(null=True)
    # Only a link has these: the ids of the match that it stands for, and of that match's competition.
    origin = models.BigIntegerField(null=True)
    source = models.BigIntegerField(null=True)

    about_player = "participants__player"
    described_as = _("reason for an adjustment")

    class Meta:
        indexes = [
            models.Index(fields=["competition", "at", "id"], name="event_history"),
            models.Index(fields=["competition", "at"], condition=~models.Q(status="final"), name="event_pending"),
            models.Index(
                fields=["kind", "competition", "at"], condition=~models.Q(kind="match"), name="event_not_match"
            ),
            models.Index(
                fields=["source", "competition"], condition=models.Q(source__isnull=False), name="link_source"
            ),
            models.Index(fields=["origin"], condition=models.Q(origin__isnull=False), name="link_origin"),
            # Anonymising searches every reason, and few rows have one.
            models.Index(fields=["id"], condition=models.Q(reason__gt=""), name="event_with_reason"),
        ]
        constraints = [
            models.UniqueConstraint(
                fields=["reverses"], condition=models.Q(reverses__isnull=False), name="event_reversed_once"
            ),
            models.CheckConstraint(condition=~models.Q(kind="match", outcome=None), name="match_has_an_outcome"),
            models.CheckConstraint(
                condition=~models.Q(kind="adjustment", amount=None), name="adjustment_has_an_amount"
            ),
            models.CheckConstraint(
                condition=~models.Q(kind__in=["freeze", "suspension"], amount=None), name="freeze_has_an_end"
            ),
            models.CheckConstraint(condition=~models.Q(kind="reversal", reverses=None), name="reversal_has_a_match"),
        ]

    def __str__(self) -> str:
        return f"{self.get_kind_display()} {self.number}"

    def get_absolute_url(self) -> str:
        return reverse("match", args=[self.reverses or self.number])

    @classmethod
    def pending(cls, *statuses: str) -> models.Q:
        """A filter for statuses other than final that does not walk the whole history."""
        # SQLite uses a partial index only if the query repeats its condition.
        return ~models.Q(status=cls.Status.FINAL) & models.Q(status__in=statuses)

    @property
    def number(self) -> int:
        """Its id. A link goes by its match's, so its place in the order does not depend on when it came to count."""
        return self.origin or self.pk

    @property
    def played_on(self) -> date:
        return date.fromordinal(self.day)

    @property
    def counts(self) -> bool:
        return self.status in self.COUNTED

    @property
    def is_final_match(self) -> bool:
        return self.kind == self.Kind.MATCH and self.status == self.Status.FINAL

    @property
    def is_scheduled(self) -> bool:
        return self.status == self.Status.SCHEDULED

    @property
    def is_void(self) -> bool:
        return self.status in self.VOIDS

    @property
    def player_ids(self) -> list[int]:
        return players_of(self.sides)


class Transition(Enum):
    """What can happen to a match."""

    RECORD = auto()
    """Staff enter a result."""
    REPORT = auto()
    """A player enters a result."""
    FORFEIT = auto()
    """The site awards the match to one side."""
    CORRECT = auto()
    CONFIRM = auto()
    """Enough players agree with a report, or its timer runs out."""
    CONTEST = auto()
    """A player objects. A final result keeps counting until staff settle it."""
    SETTLE = auto()
    """Staff uphold or correct a result that is reported or contested."""
    WITHDRAW = auto()
    """The report of a scheduled match is taken back, so it is scheduled again. Any other report is voided."""
    VOID = auto()
    REVERSE = auto()
    """A void in a rating system that hands the points back."""
    RESTORE = auto()


_S = Event.Status
AS_BEFORE = ""
TRANSITIONS: dict[Transition, dict[str, str]] = {
    Transition.RECORD: {_S.SCHEDULED: _S.FINAL},
    Transition.REPORT: {_S.SCHEDULED: _S.REPORTED},
    Transition.FORFEIT: {_S.SCHEDULED: _S.FINAL},
    Transition.CORRECT: {_S.REPORTED: _S.REPORTED, _S.DISPUTED: _S.DISPUTED, _S.FINAL: _S.FINAL},
    Transition.CONFIRM: {_S.REPORTED: _S.FINAL},
    Transition.CONTEST: {_S.REPORTED: _S.DISPUTED, _S.DISPUTED: _S.DISPUTED, _S.FINAL: _S.FINAL},
    Transition.SETTLE: {_S.REPORTED: _S.FINAL, _S.DISPUTED: _S.FINAL, _S.FINAL: _S.FINAL},
    Transition.WITHDRAW: {_S.REPORTED: _S.SCHEDULED, _S.DISPUTED: _S.SCHEDULED},
    Transition.VOID: {_S.SCHEDULED: _S.VOID, _S.REPORTED: _S.VOID, _S.DISPUTED: _S.VOID, _S.FINAL: _S.VOID},
    Transition.REVERSE: {_S.FINAL: _S.REVERSED},
    Transition.RESTORE: {_S.VOID: AS_BEFORE, _S.REVERSED: AS_BEFORE},
}
"""For each transition, the statuses that allow it, and the status that each becomes."""


class KindManager(models.Manager):
    def __init__(self, kind: str) -> None:
        super().__init__()
        self.kind = kind

    def get_queryset(self) -> models.QuerySet:
        return super().get_queryset().filter(kind=self.kind).exclude(status=Event.Status.REMOVED)


class Match(Event):
    objects: ClassVar[models.Manager["Match"]] = KindManager(Event.Kind.MATCH)

    class Meta:
        proxy = True
        verbose_name = _("match")
        verbose_name_plural = _("matches")

    def can(self, transition: Transition) -> bool:
        return self.status in TRANSITIONS[transition]

    def move(self, transition: Transition, earlier: str = Event.Status.FINAL) -> None:
        """Change the status, without saving. A restored match goes back to its `earlier` one."""
        if not self.can(transition):
            raise Outdated(_("Match %(id)s has changed since you saw it. Please look at it again.") % {"id": self.pk})
        self.status = TRANSITIONS[transition][self.status] or earlier


class Adjustment(Event):
    objects: ClassVar[models.Manager["Adjustment"]] = KindManager(Event.Kind.ADJUSTMENT)

    class Meta:
        proxy = True
        verbose_name = _("adjustment")
        verbose_name_plural = _("adjustments")


class Participant(models.Model):
    """The index from a player to their events, written with each event from its `sides`."""

    pk = models.CompositePrimaryKey("event", "player")
    # Only the player can vanish under a writer. Checking the other two keys as well would double the time of an import.
    event = models.ForeignKey(Event, models.CASCADE, db_index=False, db_constraint=False, related_name="participants")
    player = models.ForeignKey(Player, models.PROTECT, db_index=False, related_name="participations")
    competition = models.ForeignKey(
        Competition, models.DO_NOTHING, db_index=False, db_constraint=False, related_name="+"
    )
    at = models.DateTimeField()
    side = models.PositiveSmallIntegerField()

    class Meta:
        indexes = [models.Index(fields=["player", "competition", "at", "event"], name="participant_history")]

    def __str__(self) -> str:
        return f"Player {self.player_id} in event {self.event_id}"


class ScoreDoubts(models.QuerySet):
    def standing(self) -> "ScoreDoubts":
        """A void match needs no check, unless it is restored."""
        return self.filter(event__status__in=[Event.Status.FINAL, *Event.UNSETTLED])


class ScoreDoubt(models.Model):
    """Marks an unchecked result that contradicts its score. It is stored because a search would read every match."""

    event = models.OneToOneField(Event, models.CASCADE, primary_key=True, related_name="+")
    competition = models.ForeignKey(Competition, models.CASCADE, related_name="score_doubts")

    objects = ScoreDoubts.as_manager()

    def __str__(self) -> str:
        return f"The score of match {self.event_id}"


class StartingRating(models.Model):
    competition = models.ForeignKey(Competition, models.CASCADE, db_index=False, related_name="starting_ratings")
    player = models.ForeignKey(Player, models.PROTECT, related_name="starting_ratings")
    rating = models.PositiveIntegerField(_("starting rating"))
    carried = models.BooleanField(_("carried over"), default=False)

    class Meta:
        constraints = [models.UniqueConstraint(fields=["competition", "player"], name="starting_rating_unique")]

    def __str__(self) -> str:
        return f"{self.player}: {self.rating}"


class Submission(models.Model):
    """Remembers a form or an API call by its key, so that sending it twice makes one event."""

    key = models.CharField(max_length=64, primary_key=True)
    fingerprint = models.CharField(max_length=64)
    event = models.ForeignKey(Event, models.CASCADE, null=True, related_name="+")

    def __str__(self) -> str:
        return self.key


class AuditEntry(models.Model):
    """Who changed what, and when. `before` and `after` name players by id only, so anonymising reaches the log."""

    at = models.DateTimeField(_("when"), default=timezone.now)
    actor = models.ForeignKey(
        settings.AUTH_USER_MODEL, models.SET_NULL, verbose_name=_("who"), null=True, related_name="+"
    )
    competition = models.ForeignKey(
        Competition, models.CASCADE, verbose_name=_("competition"), null=True, related_name="audit_entries"
    )
    # The entry outlives an event that is removed.
    event = models.ForeignKey(Event, models.DO_NOTHING, null=True, db_constraint=False, related_name="audit_entries")
    action = models.CharField(_("what"), max_length=40)
    before = models.JSONField(null=True)
    after = models.JSONField(null=True)
    reason = models.TextField(_("reason"), blank=True)
    # Set only if the reason is the site's own, which is stored untranslated. See `Phrase`.
    reason_facts = models.JSONField(null=True)

    about_player = "event__participants__player"
    described_as = _("change log")

    class Meta:
        verbose_name = _("log entry")
        verbose_name_plural = _("change log")
        indexes = [models.Index(fields=["id"], condition=models.Q(reason__gt=""), name="log_with_reason")]

    def __str__(self) -> str:
        return self.action

    @property
    def reason_in_words(self) -> str:
        return self.reason if self.reason_facts is None else _(self.reason) % self.reason_facts
