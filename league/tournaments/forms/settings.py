"""Form fields for the settings of leagues and knockouts that are lists."""

from collections.abc import Callable, Sequence
from typing import Any

from django import forms
from django.utils.html import format_html, format_html_join
from django.utils.safestring import SafeString, mark_safe
from django.utils.translation import gettext_lazy as _

from league.core.labels import Text
from league.core.rules.kinds import split_list
from league.tournaments.labels import TIEBREAKS

ROUNDS = (_("Earlier rounds"), _("Two before the final"), _("One before the final"), _("Final"))
STEPS = 6


class LabelledRow(forms.MultiWidget):
    """A control for each item of a comma-separated list."""

    def __init__(
        self, widgets: Sequence[forms.Widget], labels: Sequence[Text], spread: Callable[[list[str]], list[str]]
    ):
        super().__init__(list(widgets))
        self.labels, self.spread = labels, spread

    def decompress(self, value: Any) -> list[str]:
        return self.spread(split_list(value or ""))

    def render(self, name: str, value: Any, attrs: Any = None, renderer: Any = None) -> SafeString:
        parts = self.get_context(name, value, attrs)["widget"]["subwidgets"]
        controls = (mark_safe(renderer.render(each["template_name"], {"widget": each})) for each in parts)
        labelled = format_html_join("", "<label>{}{}</label>", zip(self.labels, controls, strict=True))
        return format_html('<div class="labelled-row">{}</div>', labelled)


class TiebreaksField(forms.MultiValueField):
    def __init__(self, initial: str, **details: Any) -> None:
        steps = [_("First"), *[_("Then")] * (max(STEPS, len(set(split_list(initial)))) - 1)]
        choices = [("", "–"), *((name, label.name) for name, label in TIEBREAKS.items())]
        fields = [forms.ChoiceField(choices=choices, required=False) for _step in steps]
        widget = LabelledRow([each.widget for each in fields], steps, lambda names: list(dict.fromkeys(names)))
        super().__init__(fields, widget=widget, required=False, require_all_fields=False, initial=initial, **details)

    def compress(self, data_list: list[str]) -> str:
        return ",".join(dict.fromkeys(filter(None, data_list)))


class PlacePointsField(forms.CharField):
    def __init__(self, **details: Any) -> None:
        super().__init__(required=False, max_length=500, **details)


class BestOfField(forms.MultiValueField):
    """The last few rounds, or as many as the stored list names."""

    def __init__(self, initial: str, **details: Any) -> None:
        count = max(len(ROUNDS), len(split_list(initial)))
        labels = [ROUNDS[0], *[ROUNDS[1]] * (count - 3), *ROUNDS[2:]]
        fields = [forms.IntegerField(min_value=1, max_value=99, step_size=2) for _label in labels]
        widget = LabelledRow([each.widget for each in fields], labels, lambda each: (each[:1] * count + each)[-count:])
        super().__init__(fields, widget=widget, initial=initial, **details)

    def compress(self, data_list: list[int]) -> str:
        while data_list[1:2] == data_list[:1] != []:
            del data_list[0]
        return ",".join(map(str, data_list))
