from collections.abc import Sequence
from typing import Any

from django import forms
from django.utils.translation import gettext
from django.utils.translation import gettext_lazy as _

from league.core.forms.fields import set_choices
from league.core.forms.rules import Fieldsets, RulesForm
from league.core.labels import SYSTEMS
from league.core.rules.ruleset import Ruleset


class WhatIfForm(RulesForm):
    """What to compare with a season's own rules. Once valid, `candidates` lists it, after those that were `kept`."""

    search = forms.BooleanField(
        label=_("Search for the settings that predict this season best"), required=False, initial=True
    )
    others = forms.MultipleChoiceField(
        label=_("Other systems, with their usual settings"), required=False, widget=forms.CheckboxSelectMultiple
    )

    def __init__(self, current: Ruleset, kept: Sequence[Ruleset], data: Any = None) -> None:
        super().__init__(current, data)
        self.current, self.kept = current, kept
        del self.fields["entrants"]
        self.fields["search"].initial = not kept
        set_choices(
            self, "others", [(system, label.name) for system, label in SYSTEMS.items() if system != current.system]
        )

    def chosen_ruleset(self) -> Ruleset:
        system = self.cleaned_data["system"]
        return Ruleset.choose(system, self.current.entrants, self.settings_of(system))

    @property
    def candidates(self) -> list[Ruleset]:
        others = [Ruleset.choose(system, self.current.entrants) for system in self.cleaned_data["others"]]
        distinct = {repr((each.system, each.settings)): each for each in (*self.kept, self.ruleset, *others)}
        return [
            each
            for each in distinct.values()
            if (each.system, each.settings) != (self.current.system, self.current.settings)
        ]

    @property
    def fieldsets(self) -> Fieldsets:
        fieldsets: Fieldsets = [
            (None, {"fields": ["search", "others"]}),
            (gettext("Settings of your own"), {"fields": ["system"]}),
        ]
        for system in SYSTEMS:
            fieldsets += self.fieldsets_of(system, [f"when--system--{system}"])
        return fieldsets
