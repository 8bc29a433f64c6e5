from django.conf import settings
from django.core.validators import RegexValidator
from django.db import models
from django.utils import timezone
from django.utils.translation import gettext_lazy as _

from league.core.models.player import Player


class ExternalId(models.Model):
    """What another service calls a player, so that its bots can find them. It signs nobody in."""

    DISCORD = "discord"
    identifies_player = True

    player = models.ForeignKey(Player, models.CASCADE, verbose_name=_("player"), related_name="external_ids")
    provider = models.SlugField(_("service"), db_index=False, help_text=_("Such as discord or steam."))
    uid = models.CharField(
        _("id there"), max_length=191, validators=[RegexValidator(r"\A[!-~]+\Z", _("Use no spaces or accents."))]
    )

    class Meta:
        verbose_name = _("external id")
        verbose_name_plural = _("external ids")
        constraints = [models.UniqueConstraint(fields=["provider", "uid"], name="external_id_unique")]

    def __str__(self) -> str:
        return f"{self.provider}:{self.uid}"


class ApiToken(models.Model):
    """It has whatever rights its user has at the time. The secret itself is never stored."""

    user = models.ForeignKey(
        settings.AUTH_USER_MODEL, models.CASCADE, verbose_name=_("account"), related_name="api_tokens"
    )
    name = models.CharField(_("what it is for"), max_length=100)
    token_hash = models.CharField(max_length=64, unique=True, editable=False)
    ending = models.CharField(_("ends in"), max_length=4, editable=False)
    created_at = models.DateTimeField(_("made"), default=timezone.now, editable=False)

    class Meta:
        verbose_name = _("API token")
        verbose_name_plural = _("API tokens")

    def __str__(self) -> str:
        return self.name
