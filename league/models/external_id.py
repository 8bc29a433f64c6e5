from django.core.validators import RegexValidator
from django.db import models
from django.utils.translation import gettext_lazy as _

from league.models.player import Player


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
