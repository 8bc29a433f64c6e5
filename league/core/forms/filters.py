"""The filters above lists, on the public pages and in the admin."""

from datetime import date
from typing import Any

from django import forms
from django.db.models import QuerySet
from django.http import QueryDict
from django.utils import timezone
from django.utils.translation import gettext_lazy as _

from league.core.forms.fields import DayField, PlayerField
from league.core.models import Player
from league.core.queries.calendar import EARLIEST_DAY
from league.core.rules.names import MAX_NAME_LENGTH
from league.infra.text import LARGEST_ID


class Filter(forms.Form):
    """A field that is invalid shows its error and is left out, so the list still appears."""

    def __init__(self, data: QueryDict) -> None:
        super().__init__(data, label_suffix="")
        self.full_clean()

    @property
    def chosen(self) -> dict[str, Any]:
        return {name: value for name, value in self.cleaned_data.items() if value}


class PastDayField(forms.DateField):
    widget = forms.DateInput({"type": "date"})

    def clean(self, value: Any) -> date | None:
        """Keep dates between the earliest day and today. No match lies outside, and extreme dates would overflow."""
        day: date | None = super().clean(value)
        return day and min(max(day, EARLIEST_DAY), timezone.localdate())


class NameFilter(Filter):
    q = forms.CharField(
        label=_("Find a name"),
        required=False,
        max_length=MAX_NAME_LENGTH,
        widget=forms.SearchInput({"autocomplete": "off"}),
    )


class StandingsFilter(NameFilter):
    at = PastDayField(label=_("As of"), required=False)
    provisional = forms.BooleanField(required=False)


class MatchFilter(Filter):
    until = PastDayField(label=_("Up to"), required=False)
    before = forms.IntegerField(label=_("Before match"), required=False)
    player = forms.IntegerField(label=_("Player"), required=False)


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
