from django.core.serializers.json import DjangoJSONEncoder
from django.db import models
from django.utils import timezone
from django.utils.translation import gettext
from django.utils.translation import gettext_lazy as _

from league.core.models.player import Player


class Merge(models.Model):
    """What a merge took from the duplicate, kept until it is undone."""

    duplicate = models.OneToOneField(Player, models.CASCADE, verbose_name=_("duplicate"), related_name="merge")
    survivor = models.ForeignKey(Player, models.CASCADE, verbose_name=_("merged into"), related_name="merges")
    at = models.DateTimeField(_("when"), default=timezone.now)
    events = models.JSONField(default=list)
    account = models.BigIntegerField(null=True)
    # Both by relation, such as "league.StartingRating.player": the keys of rows that went to the survivor,
    # and the contents of those that gave way to the survivor's own.
    moved = models.JSONField(default=dict, encoder=DjangoJSONEncoder)
    dropped = models.JSONField(default=dict, encoder=DjangoJSONEncoder)

    class Meta:
        verbose_name = _("merge")
        verbose_name_plural = _("merges")

    def __str__(self) -> str:
        return gettext("%(duplicate)s into %(survivor)s") % {"duplicate": self.duplicate, "survivor": self.survivor}
