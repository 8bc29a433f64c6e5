"""A competition's join link, and who has signed up."""

from django.conf import settings
from django.core.validators import MaxValueValidator, MinValueValidator
from django.db import models
from django.urls import reverse
from django.utils import timezone
from django.utils.translation import gettext_lazy as _

from league.core.models.competition import Competition
from league.core.models.player import Player
from league.core.rules.names import MAX_NAME_LENGTH

MOST_ENTRIES = 1000


class SignUp(models.Model):
    """A competition has one from when its first join link is made."""

    competition = models.OneToOneField(Competition, models.CASCADE, primary_key=True, related_name="+")
    # Empty while the link is switched off. It moves on to the successor, so a printed code outlasts a season.
    token = models.CharField(max_length=40, blank=True, db_index=True)
    closes_at = models.DateTimeField(_("deadline"), null=True, blank=True)
    limit = models.PositiveSmallIntegerField(
        _("places"), null=True, blank=True, validators=[MinValueValidator(1), MaxValueValidator(MOST_ENTRIES)]
    )
    in_pairs = models.BooleanField(default=False)
    checks_in = models.BooleanField(default=False)
    # The organiser who allows newcomers to make accounts. Their invitations are in this name.
    accounts_allowed_by = models.ForeignKey(
        settings.AUTH_USER_MODEL, models.SET_NULL, null=True, blank=True, related_name="+"
    )

    class Meta:
        verbose_name = _("sign-up")
        verbose_name_plural = _("sign-ups")
        constraints = [
            models.UniqueConstraint(fields=["token"], condition=~models.Q(token=""), name="join_link_unique")
        ]

    def __str__(self) -> str:
        return f"Sign-up for {self.competition}"

    @property
    def link(self) -> str:
        return self.token and settings.SITE_URL + reverse("join-link", args=[self.token])


class Entry(models.Model):
    """One person, or one named team, on the list. A pair is two entries.

    No constraint keeps a player to one, because it would block merging the duplicates that a join link is apt to make.
    """

    class State(models.TextChoices):
        PLACED = "placed"
        WAITING = "waiting"
        # It holds no place: a late entry, or a claim to a name that is on the list already.
        ASKING = "asking"
        WITHDRAWN = "withdrawn"
        REMOVED = "removed"

    LISTED = (State.PLACED, State.WAITING)
    LIVE = (*LISTED, State.ASKING)
    identifies_player = True

    competition = models.ForeignKey(Competition, models.CASCADE, related_name="+")
    player = models.ForeignKey(Player, models.CASCADE, related_name="+")
    state = models.CharField(max_length=10, choices=State, default=State.WAITING)
    at = models.DateTimeField(default=timezone.now)
    is_here = models.BooleanField(default=False)

    # A name from the roster that no organiser has approved, as it was typed. Its record's own name may be private.
    claimed_name = models.CharField(max_length=MAX_NAME_LENGTH, blank=True)
    approved_by = models.ForeignKey(settings.AUTH_USER_MODEL, models.SET_NULL, null=True, related_name="+")
    # Who signed up: the hash of their browser's cookie, or else their account.
    device = models.CharField(max_length=64, blank=True, db_index=True)
    user = models.ForeignKey(settings.AUTH_USER_MODEL, models.SET_NULL, null=True, related_name="+")
    email = models.EmailField(blank=True)

    partner = models.ForeignKey("self", models.SET_NULL, null=True, related_name="+")
    is_named_by_partner = models.BooleanField(default=False)
    team = models.ForeignKey(Player, models.SET_NULL, null=True, related_name="+")

    # What signing up has added, and removing the entry can take away again.
    made_player = models.BooleanField(default=False)
    made_team = models.BooleanField(default=False)
    made_guest = models.BooleanField(default=False)

    # Whether it was among the competition's entrants when last looked at, and its seed, which outlasts an absence.
    is_entrant = models.BooleanField(default=False)
    seed = models.PositiveIntegerField(null=True)

    class Meta:
        verbose_name = _("entry")
        verbose_name_plural = _("entries")
        indexes = [
            models.Index(
                fields=["state", "competition"],
                condition=models.Q(state="asking") | ~models.Q(claimed_name=""),
                name="entry_to_approve",
            )
        ]

    def __str__(self) -> str:
        return self.claimed_name or self.player.name

    @property
    def is_claim(self) -> bool:
        return bool(self.claimed_name)
