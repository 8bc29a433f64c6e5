from allauth.socialaccount.models import SocialApp
from django.conf import settings
from django.db import models
from django.utils import timezone
from django.utils.translation import gettext
from django.utils.translation import gettext_lazy as _

from league.core.models.competition import Competition
from league.core.models.player import Player
from league.infra.deadlines import arrived_at


class InvitationQuerySet(models.QuerySet):
    def usable(self) -> "InvitationQuerySet":
        return self.filter(accepted_at=None, revoked_at=None, expires_at__gt=arrived_at())


class Invitation(models.Model):
    class Purpose(models.TextChoices):
        CLAIM = "claim", _("Play, as someone who is on the roster")
        VIEW = "view", _("Join, as a new player or to watch")
        ORGANISE = "organise", _("Organise the competition")

    identifies_player = True

    purpose = models.CharField(_("invited to"), max_length=10, choices=Purpose)
    competition = models.ForeignKey(
        Competition, models.CASCADE, verbose_name=_("competition"), null=True, blank=True, related_name="invitations"
    )
    player = models.ForeignKey(
        Player, models.CASCADE, verbose_name=_("player"), null=True, blank=True, related_name="invitations"
    )
    email = models.EmailField(_("sent to"), blank=True)
    token_hash = models.CharField(max_length=64, unique=True, editable=False)
    invited_by = models.ForeignKey(
        settings.AUTH_USER_MODEL, models.CASCADE, verbose_name=_("invited by"), editable=False, related_name="+"
    )
    # False if the sender has only allowed a join link to make it, and has not said who the player is.
    vouches = models.BooleanField(db_default=True, default=True, editable=False)
    created_at = models.DateTimeField(_("made"), default=timezone.now, editable=False)
    expires_at = models.DateTimeField(_("expires"), editable=False)
    revoked_at = models.DateTimeField(null=True, editable=False)
    accepted_at = models.DateTimeField(null=True, editable=False)
    accepted_by = models.ForeignKey(
        settings.AUTH_USER_MODEL, models.SET_NULL, null=True, editable=False, related_name="+"
    )

    objects = InvitationQuerySet.as_manager()

    class Meta:
        verbose_name = _("invitation")
        verbose_name_plural = _("invitations")
        constraints = [
            models.CheckConstraint(
                condition=models.Q(purpose="claim", player__isnull=False)
                | models.Q(purpose__in=["view", "organise"], player=None, competition__isnull=False),
                name="invitation_has_its_subject",
                violation_error_message=_("Name a player to be taken over, or else a competition."),
            ),
            models.CheckConstraint(
                condition=models.Q(accepted_at=None) | models.Q(revoked_at=None), name="invitation_ends_once"
            ),
        ]

    def __str__(self) -> str:
        words: dict[str, str] = {
            self.Purpose.CLAIM: gettext("Play as %(player)s"),
            self.Purpose.VIEW: gettext("Join %(competition)s"),
            self.Purpose.ORGANISE: gettext("Organise %(competition)s"),
        }
        return words[self.purpose] % {"player": self.player, "competition": self.competition}

    @property
    def is_usable(self) -> bool:
        return not (self.accepted_at or self.revoked_at) and self.expires_at > arrived_at()


class SignInProvider(SocialApp):  # type: ignore[misc]
    """allauth's "social application", under a name that an administrator would look for."""

    class Meta:
        proxy = True
        verbose_name = _("way to sign in")
        verbose_name_plural = _("ways to sign in")
