"""What a league or knockout stores besides its matches. Its tables or its bracket are worked out from these."""

from typing import Any

from django.conf import settings
from django.db import models
from django.utils import timezone
from django.utils.translation import gettext_lazy as _

from league.core.models.competition import Competition
from league.core.models.event import Event
from league.core.models.player import Player


class Entrant(models.Model):
    competition = models.ForeignKey(Competition, models.CASCADE, db_index=False, related_name="entrants")
    player = models.ForeignKey(Player, models.PROTECT, related_name="entries")
    seed = models.PositiveSmallIntegerField()
    # From 0, and set by the draw: a Swiss or a knockout is one group.
    group = models.PositiveSmallIntegerField(null=True)

    class Meta:
        verbose_name = _("entrant")
        verbose_name_plural = _("entrants")
        constraints = [
            models.UniqueConstraint(fields=["competition", "player"], name="entrant_entered_once"),
            models.UniqueConstraint(fields=["competition", "seed"], name="entrant_seed_unique"),
        ]

    def __str__(self) -> str:
        return f"{self.competition}: {self.player}"


class PlayOff(models.Model):
    """A knockout whose entrants are the best of a league, which may be corrected after they were chosen."""

    bracket = models.OneToOneField(Competition, models.CASCADE, primary_key=True, related_name="+")
    source = models.ForeignKey(Competition, models.CASCADE, related_name="+")
    # The hash of a seeding that the organisers chose not to follow.
    declined = models.CharField(max_length=64, blank=True)

    def __str__(self) -> str:
        return f"{self.bracket}, from {self.source}"


class SeedingLadder(models.Model):
    """The ladder that a box league was seeded from, which goes on to place its newcomers."""

    competition = models.OneToOneField(Competition, models.CASCADE, primary_key=True, related_name="+")
    ladder = models.ForeignKey(Competition, models.CASCADE, related_name="+")

    def __str__(self) -> str:
        return f"{self.competition}, seeded from {self.ladder}"


class BoxPlace(models.Model):
    """The box that the last period's results gave someone. A correction to that period is compared with it."""

    competition = models.ForeignKey(Competition, models.CASCADE, related_name="+")
    player = models.ForeignKey(Player, models.CASCADE, related_name="+")
    # From 0, or none if they dropped out. The organisers may have put them in another.
    box = models.PositiveSmallIntegerField(null=True)
    # As it was when the newcomers were placed, so that later matches do not place them again.
    rating = models.IntegerField(null=True)

    def __str__(self) -> str:
        return f"Box of player {self.player_id}"


class Timing(models.Model):
    """When and where a match is to be played."""

    # Midnight stands for the whole day.
    starts_at = models.DateTimeField(null=True)
    # What its whole round was last given. If the two differ, the match has a date of its own.
    round_starts_at = models.DateTimeField(null=True)
    # A calendar app takes a new time only from a later version of an entry.
    moves = models.PositiveIntegerField(default=0)
    moved_at = models.DateTimeField(null=True)
    # The name of a court, table or board.
    court = models.CharField(max_length=30, blank=True)
    # Making a timetable leaves it where it is.
    pinned = models.BooleanField(default=False, db_default=False)

    class Meta:
        abstract = True

    @property
    def timing(self) -> dict[str, Any]:
        """The dates as values, to copy to the fixture or booking that replaces this one."""
        return {field.name: getattr(self, field.name) for field in Timing._meta.fields}


class Fixture(Timing):
    """A match's place in the programme. If the match is voided, the place passes to a newly scheduled one."""

    competition = models.ForeignKey(Competition, models.CASCADE, related_name="fixtures")
    event = models.OneToOneField(Event, models.CASCADE, related_name="fixture")
    # A league's draw gives it a round, and a knockout a node. One from a spreadsheet has neither.
    round = models.PositiveSmallIntegerField(default=0)
    node = models.CharField(max_length=10, blank=True)

    class Meta:
        constraints = [
            models.UniqueConstraint(
                fields=["competition", "node"], condition=~models.Q(node=""), name="node_has_one_match"
            )
        ]

    def __str__(self) -> str:
        return f"Fixture of match {self.event_id}"


class Booking(Timing):
    """Holds the date of a knockout's tie while it has no match: its entrants are not known, or one has a walkover."""

    competition = models.ForeignKey(Competition, models.CASCADE, db_index=False, related_name="bookings")
    node = models.CharField(max_length=10)

    class Meta:
        constraints = [models.UniqueConstraint(fields=["competition", "node"], name="node_has_one_booking")]

    def __str__(self) -> str:
        return f"Booking of {self.node}"


class FormerFixture(models.Model):
    """The place that a voided match had in the programme, and returns to if it is restored."""

    event = models.OneToOneField(Event, models.CASCADE, primary_key=True, related_name="+")
    round = models.PositiveSmallIntegerField(default=0)
    node = models.CharField(max_length=10, blank=True)
    starts_at = models.DateTimeField(null=True)
    court = models.CharField(max_length=30, blank=True)

    def __str__(self) -> str:
        return f"Former fixture of match {self.event_id}"


class CalendarKey(models.Model):
    """Part of a user's secret calendar address. It exists only once they have replaced their first address."""

    competition = models.ForeignKey(Competition, models.CASCADE, db_index=False, related_name="+")
    user = models.ForeignKey(settings.AUTH_USER_MODEL, models.CASCADE, related_name="+")
    salt = models.CharField(max_length=32)

    class Meta:
        constraints = [models.UniqueConstraint(fields=["competition", "user"], name="calendar_key_unique")]

    def __str__(self) -> str:
        return f"Calendar key of user {self.user_id}"


class Ruling(models.Model):
    """Anything other than a result that affects an entrant's place. Deleting the row takes the ruling back."""

    class Kind(models.TextChoices):
        DEDUCTION = "deduction", _("Points deducted")
        ANNUL = "annul", _("Withdrew, and their results are annulled")
        FORFEIT_REST = "forfeit_rest", _("Withdrew, and forfeits the rest")
        LOT = "lot", _("Drawing of lots")
        BYE = "bye", _("Bye")
        REST = "rest", _("Rest")
        ABSENT = "absent", _("Absent")
        LATE = "late", _("Entered late")
        REPLACED = "replaced", _("Gave their place to someone else")
        STAND_IN = "stand_in", _("Took someone else's place")
        NEWCOMER = "newcomer", _("Joins in the next period")

    class Worth(models.TextChoices):
        NOTHING = "nothing", _("No points")
        DRAW = "draw", _("The points for a draw")
        WIN = "win", _("The points for a win")

    WITHDRAWALS = (Kind.ANNUL, Kind.FORFEIT_REST, Kind.REPLACED)
    ARRIVALS = (Kind.LATE, Kind.STAND_IN)
    # These come and go with their round, and are not an organiser's decisions.
    OF_THE_DRAW = (Kind.BYE, Kind.REST)

    competition = models.ForeignKey(Competition, models.CASCADE, related_name="rulings")
    player = models.ForeignKey(Player, models.PROTECT, verbose_name=_("who"), related_name="rulings")
    kind = models.CharField(max_length=20, choices=Kind)
    # The lots of one drawing share it, as do the two halves of a replacement.
    at = models.DateTimeField(_("when"), default=timezone.now)
    # The points deducted, the position drawn, the round that is sat out, or how many rounds an arrival has missed.
    number = models.PositiveSmallIntegerField(default=0)
    # What each missed round earns.
    worth = models.CharField(max_length=10, choices=Worth, default=Worth.NOTHING)
    # Public, unlike every other reason.
    reason = models.CharField(_("public reason"), max_length=200, blank=True)

    about_player = "player"

    class Meta:
        verbose_name = _("ruling")
        verbose_name_plural = _("rulings")
        constraints = [
            models.UniqueConstraint(
                fields=["competition", "player"],
                condition=models.Q(kind__in=["annul", "forfeit_rest", "replaced"]),
                name="entrant_withdraws_once",
            )
        ]

    def __str__(self) -> str:
        return f"{self.player}: {self.get_kind_display()}"

    @property
    def missed_rounds(self) -> range:
        if self.kind == self.Kind.ABSENT:
            return range(self.number, self.number + 1)
        return range(1, self.number + 1 if self.kind in self.ARRIVALS else 1)


class Total(models.Model):
    """The sum of an entrant's final league matches of one outcome type, under the league's rules."""

    pk = models.CompositePrimaryKey("competition", "player", "outcome", "worth")
    competition = models.ForeignKey(Competition, models.CASCADE, db_index=False, related_name="totals")
    player = models.ForeignKey(Player, models.PROTECT, related_name="+")
    outcome = models.BigIntegerField()
    # The points that each of these matches earned if only the best results count, and otherwise 0.
    worth = models.FloatField()
    won = models.PositiveIntegerField()
    drawn = models.PositiveIntegerField()
    lost = models.PositiveIntegerField()
    score_for = models.FloatField()
    score_against = models.FloatField()
    # The parts of those two that do not count if the outcome type is a forfeit.
    scored_in_defeats = models.FloatField()
    conceded_in_wins = models.FloatField()
    double_forfeits = models.PositiveIntegerField()
    earned = models.FloatField()
    games_for = models.BigIntegerField()
    games_against = models.BigIntegerField()

    def __str__(self) -> str:
        return f"Total of player {self.player_id}"


class FinalPlace(models.Model):
    """What finishing archives. In groups it is the place in the group."""

    competition = models.ForeignKey(Competition, models.CASCADE, db_index=False, related_name="final_places")
    player = models.ForeignKey(Player, models.PROTECT, related_name="final_places")
    rank = models.PositiveIntegerField(null=True)
    # Version 1 counted what a forfeiter scored. A table that it archived stays that way until it is reopened.
    counts_forfeit_scores = models.BooleanField(default=False)

    class Meta:
        constraints = [models.UniqueConstraint(fields=["competition", "player"], name="final_place_unique")]

    def __str__(self) -> str:
        return f"{self.competition}: {self.player}"
