"""The filters above the lists of matches and of changes."""

from typing import Any

from django import forms
from django.db.models import QuerySet
from django.utils.translation import gettext_lazy as _

from league.forms.fields import DayField, PlayerField
from league.models import Player
from league.rules.ids import LARGEST_ID


class IdField(forms.IntegerField):
    widget = forms.HiddenInput

    def __init__(self) -> None:
        super().__init__(required=False, min_value=1, max_value=LARGEST_ID)


class MatchSearchForm(forms.Form):
    since = DayField(label=_("From"), required=False)
    until = DayField(label=_("To"), required=False)
    before = IdField()
    voided = IdField()
    """A match from the void that led here, so that the list can offer to undo it."""

    def __init__(self, known: QuerySet[Player], data: Any) -> None:
        super().__init__(data)
        self.fields["player"] = PlayerField(known, label=_("Played by"), required=False)


class LogSearchForm(forms.Form):
    event = IdField()
    before = IdField()
