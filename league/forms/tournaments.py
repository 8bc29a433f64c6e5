"""A tournament's field, and rulings on its entrants."""

from random import SystemRandom
from typing import Any

from django import forms
from django.db.models import QuerySet
from django.utils.translation import gettext
from django.utils.translation import gettext_lazy as _

from league.forms.fields import PlayerField
from league.models import Competition, Player, Ruling
from league.queries.roster import known_by_name
from league.rules.formats import MAX_ENTRANTS, seed_at_random
from league.rules.names import MAX_NAME_LENGTH, name_key, tidy_name
from league.services.tournaments import rulings
from league.services.tournaments.field import Seeding, seed_from


class NamesField(forms.CharField):
    """A name on each line, as pasted from a spreadsheet's column."""

    widget = forms.Textarea({"rows": 12, "spellcheck": "false"})

    def __init__(self, **kwargs: Any) -> None:
        super().__init__(max_length=MAX_ENTRANTS * (MAX_NAME_LENGTH + 2), **kwargs)

    def clean(self, value: Any) -> list[str]:
        names = list(filter(None, map(tidy_name, super().clean(value).splitlines())))
        if len(names) > MAX_ENTRANTS:
            raise forms.ValidationError(gettext("List at most %(limit)s names.") % {"limit": f"{MAX_ENTRANTS:,}"})
        seen = set()
        for name in names:
            if name_key(name) in seen:
                raise forms.ValidationError(gettext("%(name)s is listed twice.") % {"name": name})
            seen.add(name_key(name))
        return names


class FieldForm(forms.Form):
    seeding = forms.ChoiceField(
        label=_("Seeding"),
        widget=forms.RadioSelect,
        initial="listed",
        choices=[
            ("listed", _("By hand: these names, top seed first")),
            ("random", _("These names, at random")),
            ("ordered", _("These names, by their places in another competition")),
            ("best", _("The best of another competition, keeping group-mates apart")),
        ],
    )
    names = NamesField(label=_("Names"), required=False, help_text=_("One on each line. You can paste a column."))
    add_newcomers = forms.BooleanField(label=_("Add any names that are not on the roster yet"), required=False)
    source = forms.ModelChoiceField(Competition.objects.none(), label=_("Competition"), required=False)
    count = forms.IntegerField(
        label=_("How many go through"),
        required=False,
        min_value=2,
        max_value=MAX_ENTRANTS,
        help_text=_("In all, not from each group. Leave empty for everyone."),
    )

    fieldsets = [
        (None, {"fields": ["seeding"]}),
        (None, {"fields": ["source"], "classes": ["when--seeding--ordered--best"]}),
        (None, {"fields": ["count"], "classes": ["when--seeding--best"]}),
        (None, {"fields": ["names", "add_newcomers"], "classes": ["when--seeding--listed--random--ordered"]}),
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

    def clean(self) -> None:
        seeding, names = self.cleaned_data.get("seeding"), self.cleaned_data.get("names", [])
        if seeding in ("ordered", "best") and not self.cleaned_data.get("source"):
            self.add_error("source", gettext("Choose the competition."))
        if seeding == "ordered" and not names:
            self.add_error("names", gettext("List who takes part."))
        if seeding != "best" and not self.cleaned_data["add_newcomers"]:
            found = known_by_name(self.known, names)
            if strangers := [name for name in names if name_key(name) not in found]:
                message = gettext("Not on the roster yet: %(names)s. Check the spelling, or tick the box below.")
                self.add_error("names", message % {"names": ", ".join(strangers)})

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


def public_reason(*, required: bool) -> forms.CharField:
    return forms.CharField(
        label=_("Public reason"),
        required=required,
        max_length=Ruling._meta.get_field("reason").max_length,
        help_text=_("Everyone who can see the competition can read this."),
        widget=forms.TextInput({"size": 50}),
    )


class EntrantForm(forms.Form):
    def __init__(self, known: QuerySet[Player], data: Any = None) -> None:
        super().__init__(data)
        self.fields = {"player": PlayerField(known, label=_("Who")), **self.fields}


class DeductionForm(EntrantForm):
    points = forms.IntegerField(label=_("Points to take"), min_value=1, max_value=rulings.MOST_DEDUCTED)
    why = public_reason(required=True)

    def rulings(self) -> list[Ruling]:
        return rulings.deduction(*(self.cleaned_data[name] for name in ("player", "points", "why")))


class WithdrawalForm(EntrantForm):
    how = forms.ChoiceField(
        label=_("Their matches"),
        widget=forms.RadioSelect,
        initial=Ruling.Kind.FORFEIT_REST,
        choices=[
            (Ruling.Kind.FORFEIT_REST, _("Keep their results, and forfeit the rest")),
            (Ruling.Kind.ANNUL, _("Annul their results, as if they had never entered")),
        ],
    )
    why = public_reason(required=False)

    def rulings(self) -> list[Ruling]:
        how = self.cleaned_data.get("how", Ruling.Kind.FORFEIT_REST)
        return rulings.withdrawal(self.cleaned_data["player"], how, self.cleaned_data["why"])


class LotsForm(forms.Form):
    names = NamesField(label=_("In the order drawn"), help_text=_("One on each line, the highest place first."))

    def __init__(self, known: QuerySet[Player], data: Any = None, **kwargs: Any) -> None:
        super().__init__(data, **kwargs)
        self.known = known
        self.fields["names"].widget.attrs["rows"] = 5

    def clean_names(self) -> list[Player]:
        if not (names := self.cleaned_data["names"]):
            raise forms.ValidationError(gettext("List who is level."))
        field = PlayerField(self.known)
        return [player for name in names if (player := field.clean(name))]

    def rulings(self) -> list[Ruling]:
        return rulings.drawing_of_lots(self.cleaned_data["names"])
