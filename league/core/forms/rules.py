"""A season's rating settings, generated from what its system declares."""

import re
from collections.abc import Iterable, Mapping
from dataclasses import replace
from itertools import groupby
from typing import Any

from django import forms
from django.utils.functional import lazy
from django.utils.html import format_html
from django.utils.translation import gettext
from django.utils.translation import gettext_lazy as _

from league.core.forms.fields import refusal_as_error, set_choices
from league.core.labels import ENTRANTS, SETTINGS, SYSTEMS, Label, all_labels, value_label
from league.core.models import Competition
from league.core.queries.kinds import all_kinds
from league.core.rules.kinds import PointsSetting, unrated_kinds
from league.core.rules.ruleset import Ruleset, own_settings, settings_named, usual_settings
from ratings.settings import Setting

Fieldsets = list[tuple[Any, dict[str, Any]]]


class PointsField(forms.CharField):
    """Takes ½ and a decimal comma, which a number input would not."""

    def __init__(self, setting: Setting, **details: Any) -> None:
        widget = forms.TextInput({"inputmode": "decimal", "size": 6})
        super().__init__(required=False, widget=widget, **details)
        self.setting = setting

    def clean(self, value: Any) -> Any:
        with refusal_as_error():
            return replace(self.setting, name=str(self.label)).clean(text) if (text := super().clean(value)) else ""


def setting_field(setting: Setting, initial: object, labels: Mapping[str, Label]) -> forms.Field:
    label = labels[setting.name]
    details: dict[str, Any] = {"label": label.name, "help_text": label.help, "initial": initial}
    for each in all_kinds():
        if setting.name in each.form_fields:
            return each.form_fields[setting.name](**details)
    if isinstance(setting, PointsSetting):
        return PointsField(setting, **details)
    if setting.kind is bool:
        return forms.BooleanField(required=False, **details)
    if setting.choices:
        return forms.ChoiceField(choices=[(each, lazy(value_label, str)(each)) for each in setting.choices], **details)
    kind: Any = forms.IntegerField if setting.kind is int else forms.FloatField
    field: forms.Field = kind(min_value=setting.low, max_value=setting.high, **details)
    return field


def described_choices(labels: Mapping[str, Label]) -> list[tuple[str, str]]:
    return [(key, format_html("<strong>{}.</strong> {}", *label)) for key, label in labels.items()]


def ignore_hidden_errors(form: forms.Form, fieldsets: Fieldsets) -> None:
    """Use the default for an invalid field that the page hides, because the user cannot correct it."""
    shown = {name for _title, each in fieldsets if _is_shown(form, each.get("classes", ())) for name in each["fields"]}
    for name in (form.errors.keys() & form.fields.keys()) - shown:
        del form.errors[name]
        form.cleaned_data[name] = form[name].initial


def _is_shown(form: forms.Form, classes: Iterable[str]) -> bool:
    """Whether the admin's script shows the field, going by CSS classes such as `when--system--arena`."""
    conditions = [each.split("--")[1:] for each in classes if each.startswith("when--")]
    return all(name not in form.fields or str(_answer(form[name])) in values for name, *values in conditions)


def _answer(field: forms.BoundField) -> object:
    return field.initial if field.value() in (None, "") else field.value()


class SettingsForm(forms.Form):
    """The settings of one system. Once valid, `ruleset` is the one it was given, with these settings."""

    def __init__(self, ruleset: Ruleset, data: Any = None, **kwargs: Any) -> None:
        super().__init__(data, **kwargs)
        self.ruleset = ruleset
        self.add_settings(ruleset.system)

    def add_settings(self, system: str) -> None:
        usual = usual_settings(self.ruleset.scoring.sport, system)
        current = self.ruleset.settings if system == self.ruleset.system else usual
        for name, setting in own_settings(settings_named(system)).items():
            initial = current.get(name, setting.default)
            self.fields[f"{system}_{name}"] = setting_field(setting, initial, all_labels("SETTINGS"))

    def settings_of(self, system: str) -> dict[str, Any]:
        """Points that are left empty have their default."""
        typed = {
            each: self.cleaned_data[f"{system}_{name}"] for name, each in own_settings(settings_named(system)).items()
        }
        return {
            each.name: each.default if value == "" and isinstance(each, PointsSetting) else value
            for each, value in typed.items()
        }

    def chosen_ruleset(self) -> Ruleset:
        return self.ruleset.with_settings(self.settings_of(self.ruleset.system))

    def clean(self) -> None:
        ignore_hidden_errors(self, self.fieldsets)
        if not self.errors:
            with refusal_as_error(with_labels):
                self.ruleset = self.chosen_ruleset()

    @property
    def fieldsets(self) -> Fieldsets:
        return self.fieldsets_of(self.ruleset.system, [])

    def fieldsets_of(self, system: str, classes: list[str]) -> Fieldsets:
        if system in unrated_kinds():
            return _kind_fieldsets(system, classes)
        settings, name = own_settings(settings_named(system)).values(), {"system": SYSTEMS[system].name}
        usual, fine = (
            [f"{system}_{each.name}" for each in settings if each.advanced == kind] for kind in (False, True)
        )
        fieldsets = [
            (gettext("Rating settings (%(system)s)") % name, {"fields": usual, "classes": classes}),
            (gettext("Fine-tuning (%(system)s)") % name, {"fields": fine, "classes": [*classes, "collapse"]}),
        ]
        return [each for each in fieldsets if each[1]["fields"]]


class RulesForm(SettingsForm):
    """A draft's system, entrants and settings. It holds every system's settings, and heeds only the chosen one's."""

    mode = forms.ChoiceField(label=_("Kind"), required=False, widget=forms.RadioSelect)
    system = forms.ChoiceField(label=_("Rating system"), widget=forms.RadioSelect)
    entrants = forms.ChoiceField(
        label=_("Who competes"),
        required=False,
        choices=[("", _("Players, or teams if rated by Margin")), *ENTRANTS.items()],
    )

    RANKED_ONLY = f"when--mode--{Competition.Mode.RANKED}"

    def __init__(self, ruleset: Ruleset, data: Any = None) -> None:
        usual = ruleset.entrants == ruleset.engine.default_entrants
        system = ruleset.system if ruleset.is_rated else Ruleset.system
        initial = {"mode": ruleset.mode, "system": system, "entrants": "" if usual else ruleset.entrants}
        super().__init__(ruleset, data, initial=initial)
        for name, labels in ("mode", all_labels("MODES")), ("system", SYSTEMS):
            set_choices(self, name, described_choices(labels))
        for system in (*SYSTEMS, *unrated_kinds()):
            self.add_settings(system)

    @property
    def chosen_system(self) -> str:
        mode = self.cleaned_data.get("mode", "")
        return str(mode if mode in unrated_kinds() else self.cleaned_data.get("system"))

    def chosen_ruleset(self) -> Ruleset:
        system = self.chosen_system
        return Ruleset.choose(system, self.cleaned_data["entrants"], self.settings_of(system))

    @property
    def fieldsets(self) -> Fieldsets:
        return self.rule_fieldsets()

    def rule_fieldsets(self, *classes: str) -> Fieldsets:
        fieldsets: Fieldsets = [
            (None, {"fields": ["mode"]}),
            (None, {"fields": ["system"], "classes": [self.RANKED_ONLY]}),
            (None, {"fields": ["entrants"]}),
        ]
        for system in SYSTEMS:
            fieldsets += self.fieldsets_of(system, [self.RANKED_ONLY, f"when--system--{system}", *classes])
        for mode in unrated_kinds():
            fieldsets += self.fieldsets_of(mode, [f"when--mode--{mode}"])
        return fieldsets


def _kind_fieldsets(mode: str, classes: list[str]) -> Fieldsets:
    """The choice of format comes first, then the settings that depend on it, those that always apply, and the rare."""
    kind = unrated_kinds()[mode]
    settings, conditions = kind.settings(), kind.only_when()
    first, *rest = (name for name, each in settings.items() if not each.advanced)
    rare = [name for name, each in settings.items() if each.advanced]
    fieldsets: Fieldsets = [(None, {"fields": [f"{mode}_{first}"], "classes": classes})]
    ordered = [*sorted(rest, key=lambda name: name not in conditions), *rare]
    for (condition, is_rare), names in groupby(ordered, lambda name: (conditions.get(name), name in rare)):
        when = [f"when--{mode}_{'--'.join(condition)}"] if condition else []
        title = gettext("More ways to earn points") if is_rare and not condition else None
        fields = [f"{mode}_{name}" for name in names]
        fieldsets.append((title, {"fields": fields, "classes": [*classes, *when, *["collapse"] * bool(title)]}))
    return fieldsets


def with_labels(message: str, labels: Mapping[str, Label] = SETTINGS) -> str:
    """Replace the settings' command-line names in an engine error with their labels on the form."""
    return re.sub(r"\w+(?= \()", lambda found: str(labels[found[0]].name) if found[0] in labels else found[0], message)
