"""The parts of `MatchForm`: a side, and a slot on it for each player."""

from itertools import count, takewhile, zip_longest
from typing import Any

from django import forms
from django.utils.translation import gettext_lazy as _

from league.forms.fields import NameInput, refusal_as_error
from league.labels import STATISTICS
from league.rules.names import LINE_UP_SEPARATOR, check_name, tidy_name
from league.rules.ruleset import Ruleset
from ratings.events import Statistics
from ratings.validity import MAX_SCORE, MAX_SIDE_SIZE, STATISTIC_LIMITS


class SlotForm(forms.Form):
    """A name, with that player's statistics if the system takes them. `Ada + Bob` in one slot names two."""

    name = forms.CharField(label=_("Player"), required=False, max_length=2000, widget=NameInput)

    def __init__(self, ruleset: Ruleset, heading: str, data: Any, **kwargs: Any) -> None:
        super().__init__(data, **kwargs)
        self.heading = heading
        self.is_team = ruleset.rates_teams
        if self.is_team:
            self.fields["name"].label = _("Team")
        if ruleset.engine.takes_statistics:
            for name, limit in STATISTIC_LIMITS.items():
                kind = forms.IntegerField if name == "party" else forms.FloatField
                self.fields[name] = kind(label=STATISTICS[name], required=False, min_value=0, max_value=limit)
            self.fields["disconnected"] = forms.BooleanField(label=STATISTICS["disconnected"], required=False)

    def clean_name(self) -> list[str]:
        text = self.cleaned_data["name"]
        names = list(filter(None, map(tidy_name, [text] if self.is_team else text.split(LINE_UP_SEPARATOR))))
        with refusal_as_error():
            for name in names:
                check_name(name, is_team=self.is_team)
        return names

    @property
    def statistic_fields(self) -> list[forms.BoundField]:
        return [field for field in self if field.name != "name"]

    @property
    def has_statistics(self) -> bool:
        return any(field.value() for field in self.statistic_fields)

    @property
    def statistics(self) -> Statistics:
        return Statistics(**{field.name: self.cleaned_data[field.name] for field in self.statistic_fields})


class SideForm(forms.Form):
    score = forms.IntegerField(label=_("Score"), required=False, min_value=0, max_value=MAX_SCORE)

    def __init__(self, ruleset: Ruleset, number: int, data: Any, initial: dict[str, Any]) -> None:
        """`initial["slots"]` holds the initial values of each slot to show."""
        super().__init__(data, prefix=f"side{number}", initial=initial)
        self.number, self.heading = number, _("Side %(number)s") % {"number": number}
        if (most := ruleset.engine.most_sides) > 2:
            self.fields["place"] = forms.IntegerField(label=_("Place"), required=False, min_value=1, max_value=most)
        slots = initial["slots"]
        if data is not None:
            sent = takewhile(lambda slot: slot <= MAX_SIDE_SIZE and f"{self.prefix}-{slot}-name" in data, count(1))
            # A stored player keeps a slot, even if the page that was sent had none for them.
            slots = [each or {} for each, _slot in zip_longest(filter(None, slots), sent)] or [{}]
        self.slots = self.parts = [
            SlotForm(ruleset, self.heading, data, prefix=f"{self.prefix}-{slot}", initial=values)
            for slot, values in enumerate(slots, start=1)
        ]

    def is_valid(self) -> bool:
        return all([super().is_valid(), *(slot.is_valid() for slot in self.slots)])

    @property
    def is_used(self) -> bool:
        return any(slot["name"].value() for slot in self.slots) or any(each.value() not in (None, "") for each in self)

    @property
    def names(self) -> list[str]:
        return [name for slot in self.slots for name in slot.cleaned_data["name"]]
