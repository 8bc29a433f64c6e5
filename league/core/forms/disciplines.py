"""A discipline, with how its sport is scored."""

from dataclasses import replace
from typing import Any

from django import forms
from django.utils.translation import gettext_lazy as _

from league.core.forms.fields import refusal_as_error
from league.core.forms.rules import Fieldsets, ignore_hidden_errors, setting_field, with_labels
from league.core.labels import SCORING
from league.core.models import Discipline
from league.core.rules.sports import Scoring, presets, scoring_options

OF_A_PART = ["part_to", "win_by", "part_cap", "decider_to"]
SCORES = ["unit", "negative_scores", "lowest_wins", "times", "usual_draws", "extra_time"]
FIELDSETS: Fieldsets = [
    (None, {"fields": ["name", "sport", "part"]}),
    (None, {"fields": ["usual_best_of"], "classes": ["when--part--set--game--leg--frame"]}),
    (None, {"fields": OF_A_PART, "classes": ["when--part--set--game"]}),
    (None, {"fields": ["match_tiebreak"], "classes": ["when--part--set"]}),
    (_("Scores"), {"fields": SCORES, "classes": ["collapse"]}),
    (
        _("Sides and teammates"),
        {"fields": ["side_size", "many_sides", "first_side", "team_mode"], "classes": ["collapse"]},
    ),
]

# The admin looks for a form's fields on its class.
ScoringFields: Any = type(
    "ScoringFields",
    (forms.Form,),
    {name: setting_field(each, None, SCORING) for name, each in scoring_options().items()},
)


class NewDisciplineForm(forms.ModelForm):
    sport = setting_field(scoring_options()["sport"], Scoring.sport, SCORING)

    class Meta:
        model = Discipline
        fields = ["name", "team_mode"]

    def clean_sport(self) -> str:
        sport: str = self.cleaned_data["sport"]
        self.instance.scoring = presets()[sport].scoring
        return sport


class DisciplineForm(ScoringFields, forms.ModelForm):  # type: ignore[misc]
    class Meta:
        model = Discipline
        fields = ["name", "team_mode"]

    def __init__(self, *args: Any, **kwargs: Any) -> None:
        super().__init__(*args, **kwargs)
        self.initial |= self.instance.scoring.options()
        self.fields["sport"].help_text = _(
            "Another sport fills in its own scoring when you save. The outcome types stay as they are."
        )

    def clean(self) -> None:
        """What was changed on this page beats what a newly chosen sport fills in."""
        ignore_hidden_errors(self, FIELDSETS)
        if self.errors:
            return
        changes = {name: self.cleaned_data[name] for name in self.changed_data}
        scoring = presets()[changes["sport"]].scoring if "sport" in changes else self.instance.scoring
        with refusal_as_error(with_labels):
            scoring = scoring.with_options(changes)
        self.instance.scoring = _without_hidden(scoring) if "part" in changes else scoring


def _without_hidden(scoring: Scoring) -> Scoring:
    if scoring.part != "set":
        scoring = replace(scoring, match_tiebreak=False)
    if scoring.part not in ("set", "game"):
        scoring = replace(scoring, part_to=0, win_by=1, part_cap=0, decider_to=0)
    return scoring if scoring.part else replace(scoring, best_of=0)
