from django.db import models
from django.utils.translation import gettext_lazy as _

from league.core.models import Player


class Picture(models.Model):
    """`Player.picture` has the token of the one that is shown. A player has another only through a merge."""

    identifies_player = True

    player = models.ForeignKey(Player, models.CASCADE, related_name="pictures")
    token = models.CharField(max_length=16, editable=False)
    # A square WebP, without transparency.
    image = models.BinaryField()

    class Meta:
        verbose_name = _("picture")
        verbose_name_plural = _("pictures")

    def __str__(self) -> str:
        return f"A picture of player {self.player_id}"
