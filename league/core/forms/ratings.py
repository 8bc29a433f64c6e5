"""What an organiser sets by hand: adjustments, starting ratings and tiers."""

from typing import Any

from django import forms
from django.db.models import QuerySet
from django.utils.translation import gettext
from django.utils.translation import gettext_lazy as _

from league.core.forms.fields import MomentField, PlayerField, ReasonField
from league.core.models import Player
from league.core.services.adjustments import MAX_AMOUNT
from ratings.systems.base import MAX_RATING
from ratings.tiers import MAX_NAME_LENGTH, MAX_TIERS, Tier

SPARE_TIERS = 2


class PlayerForm(forms.Form):
    def __init__(self, known: QuerySet[Player], data: Any = None, **kwargs: Any) -> None:
        super().__init__(data, **kwargs)
        self.fields = {"player": PlayerField(known, label=_("Who")), **self.fields}


class AdjustmentForm(PlayerForm):
    amount = forms.IntegerField(
        label=_("Points"),
        min_value=-MAX_AMOUNT,
        max_value=MAX_AMOUNT,
        help_text=_("Use a minus sign to take points away."),
    )
    at = MomentField(label=_("When"), help_text=_("Leave empty for now. The time is optional."))
    reason = ReasonField(required=True)


class StartingRatingForm(PlayerForm):
    rating = forms.IntegerField(
        label=_("Starting rating"),
        required=False,
        min_value=0,
        max_value=MAX_RATING,
        help_text=_("Leave empty to have them start like everyone else."),
    )

    def changes(self) -> dict[int, int | None]:
        return {self.cleaned_data["player"].pk: self.cleaned_data["rating"]}


class TiersForm(forms.Form):
    """A name and a threshold for each tier, in any order, and a few rows to spare."""

    def __init__(self, tiers: tuple[Tier, ...], data: Any = None) -> None:
        super().__init__(data)
        rows = len(tiers) + SPARE_TIERS if data is None else sum(name.startswith("name") for name in data)
        self.numbers = range(min(rows, MAX_TIERS))
        for row in self.numbers:
            self.fields[f"name{row}"] = forms.CharField(label=_("Name"), required=False, max_length=MAX_NAME_LENGTH)
            self.fields[f"from{row}"] = forms.IntegerField(
                label=_("From rating"), required=False, min_value=-MAX_RATING, max_value=MAX_RATING
            )
        for row, tier in enumerate(tiers):
            self.initial = {**self.initial, f"name{row}": tier.name, f"from{row}": tier.threshold}

    @property
    def rows(self) -> list[tuple[forms.BoundField, forms.BoundField]]:
        return [(self[f"name{row}"], self[f"from{row}"]) for row in self.numbers]

    def clean(self) -> None:
        named = [(self.cleaned_data.get(f"name{row}"), f"from{row}") for row in self.numbers]
        self.tiers = []
        for name, field in named:
            if name and self.cleaned_data.get(field) is not None:
                self.tiers.append(Tier(name, self.cleaned_data[field]))
            elif name and field not in self.errors:
                self.add_error(field, gettext("Say where this tier starts."))
        self.tiers.sort(key=lambda tier: tier.threshold)
