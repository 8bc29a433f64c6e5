"""Two teams, from the ready check until their match is over."""

from django.db import models
from django.utils import timezone
from django.utils.translation import gettext_lazy as _
from django.utils.translation import pgettext_lazy

from league.core.models.event import Event
from league.core.models.player import Player
from league.infra.models import TypedJSONField
from league.queues.models.queue import MAX_LABEL_LENGTH, GameServer, Queue
from league.queues.models.ticket import TicketMember
from league.queues.rules.ready_check import Answer


class Lobby(models.Model):
    class State(models.TextChoices):
        CHECKING = "checking", _("Waiting for everyone to accept")
        DRAFTING = "drafting", _("The captains are picking")
        VOTING = "voting", _("Voting for a map")
        BANNING = "banning", _("The captains are banning maps")
        PLAYING = "playing", _("Playing")
        FINISHED = "finished", pgettext_lazy("state of a match", "Finished")
        FAILED = "failed", _("Fell through")
        ABANDONED = "abandoned", _("Abandoned")

    CHOOSING = (State.DRAFTING, State.VOTING, State.BANNING)

    queue = models.ForeignKey(Queue, models.CASCADE, verbose_name=_("queue"), db_index=False, related_name="lobbies")
    state = models.CharField(
        _("state"), max_length=10, choices=State, default=State.CHECKING, db_default=State.CHECKING.value
    )
    created_at = models.DateTimeField(_("drawn"), default=timezone.now)
    # The end of the ready check, then of each turn or vote, and then the time at which it counts as abandoned.
    due_at = models.DateTimeField()
    started_at = models.DateTimeField(null=True)
    ended_at = models.DateTimeField(null=True)
    match = models.ForeignKey(Event, models.SET_NULL, null=True, related_name="lobbies")
    rematches = models.PositiveSmallIntegerField(default=0, db_default=0)

    gap = models.FloatField(_("team gap"))
    # Given to the second team, which was the weaker when the teams were drawn.
    handicap = models.FloatField(default=0)
    region = models.CharField(_("region"), max_length=MAX_LABEL_LENGTH, blank=True)
    server = models.ForeignKey(GameServer, models.SET_NULL, null=True, related_name="lobbies")
    readings = TypedJSONField(shape="league.queues.rules.standby.Readings", default=tuple)
    maps = TypedJSONField(shape="league.queues.rules.maps.Maps", null=True)
    map = models.CharField(_("map"), max_length=MAX_LABEL_LENGTH, blank=True, default="", db_default="")

    # What the health charts add up, so that they need not read ten seats for each lobby.
    mean_wait = models.FloatField()
    mean_ping = models.FloatField(null=True)
    mean_party_size = models.FloatField()
    seats_filled = models.PositiveSmallIntegerField(default=0, db_default=0)
    seats_lapsed = models.PositiveSmallIntegerField(default=0, db_default=0)
    early_disconnects = models.PositiveSmallIntegerField(default=0, db_default=0)

    class Meta:
        verbose_name = _("lobby")
        verbose_name_plural = _("lobbies")
        indexes = [
            models.Index(fields=["queue", "created_at"], name="lobby_history"),
            models.Index(fields=["ended_at", "queue"], name="lobby_ended"),
            models.Index(fields=["due_at"], condition=models.Q(ended_at=None), name="lobby_live"),
        ]

    def __str__(self) -> str:
        return str(_("Lobby %(number)s") % {"number": self.pk})

    @property
    def is_checking(self) -> bool:
        return self.state == self.State.CHECKING

    @property
    def is_drafting(self) -> bool:
        return self.state == self.State.DRAFTING

    @property
    def is_choosing(self) -> bool:
        """Everyone has accepted, and the teams or the map are still to be settled."""
        return self.state in self.CHOOSING

    @property
    def is_preparing(self) -> bool:
        return self.is_checking or self.is_choosing

    @property
    def is_playing(self) -> bool:
        return self.state == self.State.PLAYING


class MatchMap(models.Model):
    """Where a match was played, which is kept after its lobby has been cleared away."""

    match = models.OneToOneField(Event, models.CASCADE, primary_key=True, related_name="+")
    name = models.CharField(max_length=MAX_LABEL_LENGTH)

    def __str__(self) -> str:
        return self.name


class Seat(models.Model):
    class Vacancy(models.TextChoices):
        OPEN = "open"
        OFFERED = "offered"
        FILLED = "filled"
        LAPSED = "lapsed"

    UNFILLED = (Vacancy.OPEN, Vacancy.OFFERED)

    lobby = models.ForeignKey(Lobby, models.CASCADE, related_name="seats")
    member = models.ForeignKey(TicketMember, models.CASCADE, related_name="seats")
    player = models.ForeignKey(Player, models.CASCADE, db_index=False, related_name="+")
    live = models.BooleanField(default=True, db_default=True)
    side = models.PositiveSmallIntegerField()
    role = models.CharField(max_length=MAX_LABEL_LENGTH, blank=True)
    rating = models.IntegerField()
    ping = models.FloatField(null=True)
    wait = models.FloatField()

    answer = models.CharField(max_length=10, default=Answer.PENDING.value, db_default=Answer.PENDING.value)
    wants_rematch = models.BooleanField(default=False, db_default=False)
    votes_to_move = models.BooleanField(default=False, db_default=False)
    disconnected = models.BooleanField(default=False, db_default=False)

    is_captain = models.BooleanField(default=False, db_default=False)
    # In a draft: 0 for a captain's party, and then 1, 2 and so on. Until a player is picked, `side` means nothing.
    pick = models.PositiveSmallIntegerField(null=True)
    map_vote = models.CharField(max_length=MAX_LABEL_LENGTH, blank=True, default="", db_default="")

    # A leaver's seat, and the substitute's. Each has a deadline until its part in the backfill is settled.
    left_at = models.DateTimeField(null=True)
    vacancy = models.CharField(max_length=10, choices=Vacancy, blank=True, db_default="")
    replaces = models.ForeignKey("self", models.CASCADE, null=True, related_name="substitutes")
    due_at = models.DateTimeField(null=True)

    class Meta:
        verbose_name = _("seat in a lobby")
        indexes = [
            models.Index(fields=["player", "id"], name="seat_history"),
            models.Index(fields=["due_at"], condition=models.Q(due_at__isnull=False), name="seat_due"),
        ]
        constraints = [
            models.UniqueConstraint(fields=["player"], condition=models.Q(live=True), name="one_lobby_per_player")
        ]

    def __str__(self) -> str:
        return f"Player {self.player_id} in lobby {self.lobby_id}"

    @property
    def is_pending(self) -> bool:
        return self.live and self.answer == Answer.PENDING

    @property
    def is_in_team(self) -> bool:
        """Whether the result counts for this player. It does even if they left, unless a substitute took their seat."""
        has_joined = self.replaces_id is None or self.answer in (Answer.ACCEPTED, Answer.LEFT)
        return has_joined and self.vacancy != self.Vacancy.FILLED
