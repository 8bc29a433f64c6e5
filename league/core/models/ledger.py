"""The ledger and the standings, which are derived from events and can always be rebuilt."""

from django.db import models

from league.core.models.competition import Competition
from league.core.models.event import Event
from league.core.models.player import Player
from league.infra.models import PackedField, SharedKeyField, TypedJSONField


class LedgerRow(models.Model):
    """One event's entries. Writing the ledger costs more than computing it, so it has one index and no foreign key."""

    event = SharedKeyField(Event, models.DO_NOTHING, primary_key=True, db_constraint=False, related_name="ledger")
    entries = PackedField(shape="league.core.rules.results.Entries")

    def __str__(self) -> str:
        return f"Ledger of event {self.pk}"


class Standing(models.Model):
    """A player's latest state. The other columns repeat what the database must sort and filter by."""

    pk = models.CompositePrimaryKey("competition", "player")
    competition = models.ForeignKey(
        Competition, models.CASCADE, db_index=False, db_constraint=False, related_name="standings"
    )
    player = models.ForeignKey(Player, models.PROTECT, db_constraint=False, related_name="standings")
    state = TypedJSONField(shape="ratings.state.State")
    rating = models.IntegerField()
    played = models.PositiveIntegerField()
    last_day = models.PositiveIntegerField()
    queued_days = models.PositiveIntegerField(db_default=0)
    decayed = models.PositiveIntegerField(db_default=0)
    ranked = models.BooleanField()
    final_rank = models.PositiveIntegerField(null=True)

    class Meta:
        indexes = [
            # The columns after the rating let a table be counted, decay included, from the index alone.
            models.Index(
                fields=["competition", "-ranked", "-rating", "played", "last_day", "queued_days", "decayed", "player"],
                condition=models.Q(played__gt=0),
                name="standing_order",
            )
        ]

    def __str__(self) -> str:
        return f"{self.player}: {self.rating}"


class PreviousRank(models.Model):
    """The weekly snapshot that movement is measured from."""

    pk = models.CompositePrimaryKey("competition", "player")
    competition = models.ForeignKey(Competition, models.CASCADE, db_index=False, related_name="previous_ranks")
    player = models.ForeignKey(Player, models.CASCADE, related_name="previous_ranks")
    rank = models.PositiveIntegerField()

    def __str__(self) -> str:
        return f"{self.player}: {self.rank}"


class FormerId(models.Model):
    """A merged player's id when a finished season rated them. Replays need it to break ties between teammates."""

    competition = models.ForeignKey(Competition, models.CASCADE, db_index=False, related_name="former_ids")
    player = models.ForeignKey(Player, models.CASCADE, related_name="+")
    rated_as = models.BigIntegerField()

    class Meta:
        constraints = [models.UniqueConstraint(fields=["competition", "player"], name="former_id_unique")]

    def __str__(self) -> str:
        return f"Player {self.player_id} was {self.rated_as}"
