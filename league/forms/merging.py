from typing import Any

from django import forms
from django.utils.translation import gettext as _

from league.forms.fields import PlayerField
from league.models import Player


class DuplicateForm(forms.Form):
    """Who else `player` is."""

    def __init__(self, player: Player, data: Any = None) -> None:
        super().__init__(data)
        self.fields["other"] = PlayerField(
            Player.objects.filter(is_team=player.is_team, alias_of=None),
            label=_("The same as"),
            help_text=_("Next you will see who would move, and can choose which name stays."),
        )
