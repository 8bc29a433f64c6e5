"""Who enters a tournament."""

from random import SystemRandom
from typing import Any

from django import forms
from django.db.models import QuerySet
from django.utils.translation import gettext
from django.utils.translation import gettext_lazy as _

from league.core.forms.competitions import NAME_LENGTH, Naming
from league.core.forms.fields import NamesField, require_on_roster
from league.core.forms.rules import Fieldsets, SettingsForm
from league.core.models import Competition, Player
from league.core.rules.ruleset import Ruleset
from league.tournaments.queries.qualifiers import Seeding, seed_from
from league.tournaments.rules.formats import MAX_ENTRANTS, seed_at_random


def qualifiers_field(**details: Any) -> forms.IntegerField:
    return forms.IntegerField(label=_("How many go through"), min_value=2, max_value=MAX_ENTRANTS, **details)


class FieldForm(forms.Form):
    seeding = forms.ChoiceField(
        label=_("Seeding"),
        widget=forms.RadioSelect,
        initial="listed",
        choices=[
            ("listed", _("In the order listed, strongest first")),
            ("random", _("At random")),
            ("ordered", _("By their places in another competition")),
            ("best", _("No list: take the best of another competition")),
        ],
    )
    names = NamesField(
        MAX_ENTRANTS, label=_("Names"), required=False, help_text=_("One on each line. You can paste a column.")
    )
    add_newcomers = forms.BooleanField(label=_("Add new names to the roster"), required=False)
    source = forms.ModelChoiceField(Competition.objects.none(), label=_("Competition"), required=False)
    count = qualifiers_field(required=False, help_text=_("In all, not from each group. Leave empty for everyone."))

    fieldsets = [
        (None, {"fields": ["names", "add_newcomers"], "classes": ["when--seeding--listed--random--ordered"]}),
        (None, {"fields": ["seeding"]}),
        (None, {"fields": ["source"], "classes": ["when--seeding--ordered--best"]}),
        (None, {"fields": ["count"], "classes": ["when--seeding--best"]}),
    ]

    def __init__(
        self, competition: Competition, known: QuerySet[Player], sources: QuerySet[Competition], data: Any = None
    ) -> None:
        entered = competition.entrants.order_by("seed").values_list("player__name", flat=True)
        super().__init__(data, initial={"names": "\n".join(entered), "add_newcomers": not known.exists()})
        self.known = known
        others = sources.exclude(pk=competition.pk).exclude(status=Competition.Status.DRAFT).order_by("-pk")
        alike = [each.pk for each in others.only("ruleset") if each.ruleset.entrants == competition.ruleset.entrants]
        self.fields["source"].queryset = others.filter(pk__in=alike)  # type: ignore[attr-defined]
        if not alike:
            seeding: Any = self.fields["seeding"]
            seeding.choices = seeding.choices[:2]

    def clean(self) -> None:
        seeding, names = self.cleaned_data.get("seeding"), self.cleaned_data.get("names", [])
        if seeding in ("ordered", "best") and not self.cleaned_data.get("source"):
            self.add_error("source", gettext("Choose the competition."))
        if seeding == "ordered" and not names:
            self.add_error("names", gettext("List who takes part."))
        if seeding != "best" and not self.cleaned_data["add_newcomers"]:
            require_on_roster(self, self.known)

    @property
    def listed_names(self) -> list[str]:
        return [] if self.cleaned_data["seeding"] == "best" else list(self.cleaned_data["names"])

    def seed(self, listed: list[int]) -> Seeding:
        seeding, source = self.cleaned_data["seeding"], self.cleaned_data["source"]
        if seeding == "best":
            return seed_from(source, count=self.cleaned_data["count"])
        if seeding == "ordered":
            return seed_from(source, listed)
        return Seeding(seed_at_random(listed, SystemRandom()) if seeding == "random" else listed)


class PlayOffsForm(Naming, SettingsForm):
    count = qualifiers_field(
        help_text=_("In all. Group winners are seeded first, then runners-up, and group-mates are kept apart.")
    )

    def __init__(self, source: Competition, count: int, data: Any = None) -> None:
        name = (gettext("%(name)s play-offs") % {"name": source})[:NAME_LENGTH]
        ruleset = Ruleset.choose(Competition.Mode.KNOCKOUT.value, source.ruleset.entrants)
        super().__init__(ruleset, data, initial={"name": name, "count": count})
        self.fields["name"].help_text = ""

    @property
    def fieldsets(self) -> Fieldsets:
        more = (gettext("More options"), {"fields": ["slug"], "classes": ["collapse"]})
        return [(None, {"fields": ["name", "count"]}), *super().fieldsets, more]

    def draft(self) -> Competition:
        names = {name: self.cleaned_data[name] for name in ("name", "slug")}
        return Competition(**names, mode=self.ruleset.mode, ruleset=self.ruleset)
