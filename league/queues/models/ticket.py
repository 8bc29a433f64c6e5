"""Who is in a queue. Rows outlive their search for a while, as a player's history."""

import secrets

from django.db import models
from django.utils import timezone
from django.utils.translation import gettext_lazy as _

from league.core.models.player import Player
from league.infra.models import TypedJSONField
from league.queues.models.queue import MAX_LABEL_LENGTH, Queue

# A code is read out and typed, so it has no 0, O, 1 or I.
CODE_LETTERS = "ABCDEFGHJKLMNPQRSTUVWXYZ23456789"
CODE_LENGTH = 8


def new_party_code() -> str:
    return "".join(secrets.choice(CODE_LETTERS) for _letter in range(CODE_LENGTH))


def typed_party_code(text: str) -> str:
    """People write a code in groups, and in either case."""
    return "".join(text.replace("-", " ").split()).upper()


class TicketQuerySet(models.QuerySet):
    def live(self) -> "TicketQuerySet":
        return self.filter(ended_at=None)

    def waiting(self) -> "TicketQuerySet":
        return self.live().filter(state=Ticket.State.WAITING)

    def unmatched(self) -> "TicketQuerySet":
        return self.live().exclude(state=Ticket.State.MATCHED)


class Ticket(models.Model):
    """A solo player or a party."""

    class State(models.TextChoices):
        FORMING = "forming"
        WAITING = "waiting"
        MATCHED = "matched"
        DONE = "done"
        EXPIRED = "expired"
        CLOSED = "closed"
        # The queue was changed, and no longer has what the ticket asked for.
        UNSUITED = "unsuited"

    queue = models.ForeignKey(Queue, models.CASCADE, related_name="tickets")
    state = models.CharField(max_length=10, choices=State)
    # Anyone with this code can join the party. Using it counts as agreeing to join.
    code = models.CharField(max_length=CODE_LENGTH, blank=True)
    # Raised by any change that a running pass has not seen, so that it can tell that its copy is out of date.
    version = models.PositiveIntegerField(default=0)
    joined_at = models.DateTimeField(default=timezone.now)
    retries = models.PositiveSmallIntegerField(default=0)
    last_region = models.CharField(max_length=MAX_LABEL_LENGTH, blank=True)
    # The one thing that a pass knows and a page cannot work out. It is written only when it changes.
    hold_up = models.CharField(max_length=20, default="searching")
    # The site has been down since they joined, so the players may have given up without being able to say so.
    interrupted = models.BooleanField(default=False, db_default=False)
    expires_at = models.DateTimeField()
    ended_at = models.DateTimeField(null=True)

    objects = TicketQuerySet.as_manager()

    class Meta:
        indexes = [
            models.Index(fields=["queue", "state", "joined_at"], condition=models.Q(ended_at=None), name="ticket_live"),
            models.Index(fields=["expires_at"], condition=models.Q(ended_at=None), name="ticket_expiry"),
        ]
        constraints = [
            models.UniqueConstraint(
                fields=["code"], condition=models.Q(ended_at=None) & ~models.Q(code=""), name="party_code_unique"
            )
        ]

    def __str__(self) -> str:
        return f"Ticket {self.pk}"


class TicketMember(models.Model):
    """One player on a ticket. It is live from joining until the player leaves or their lobby ends."""

    ticket = models.ForeignKey(Ticket, models.CASCADE, related_name="members")
    player = models.ForeignKey(Player, models.CASCADE, db_index=False, related_name="+")
    live = models.BooleanField(default=True)
    # Rating, conduct and pings as the search began. The id inside is 0, so that a merge has nothing to correct.
    facts = TypedJSONField(shape="league.queues.rules.Member")
    wishes = TypedJSONField(shape="league.queues.rules.Wishes")
    high_latency = models.BooleanField(default=False)

    class Meta:
        verbose_name = _("place in a queue")
        indexes = [models.Index(fields=["player", "id"], name="member_history")]
        constraints = [
            models.UniqueConstraint(fields=["player"], condition=models.Q(live=True), name="one_ticket_per_player")
        ]

    def __str__(self) -> str:
        return f"Player {self.player_id} on ticket {self.ticket_id}"


class QueuePenalty(models.Model):
    """A wait that keeps a player out of every queue."""

    class Offence(models.TextChoices):
        DECLINED = "declined", _("Declined a match")
        MISSED = "missed", _("Did not answer in time")
        LEFT = "left", _("Left after accepting")

    player = models.ForeignKey(Player, models.CASCADE, verbose_name=_("player"), related_name="queue_penalties")
    queue = models.ForeignKey(Queue, models.CASCADE, verbose_name=_("queue"), related_name="penalties")
    offence = models.CharField(_("for"), max_length=10, choices=Offence)
    at = models.DateTimeField(_("when"), default=timezone.now)
    until = models.DateTimeField(_("out until"))

    class Meta:
        verbose_name = _("queue penalty")
        verbose_name_plural = _("queue penalties")

    def __str__(self) -> str:
        return f"{self.player}: {self.get_offence_display()}"
