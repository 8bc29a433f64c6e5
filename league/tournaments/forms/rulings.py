"""Deductions, withdrawals and lots."""

from typing import Any

from django import forms
from django.db.models import QuerySet
from django.utils.translation import gettext
from django.utils.translation import gettext_lazy as _

from league.core.forms.fields import NamesField, PlayerField
from league.core.models import Competition, Player
from league.tournaments.models import Ruling
from league.tournaments.rules.formats import MAX_ENTRANTS
from league.tournaments.services import rulings


def public_reason(*, required: bool) -> forms.CharField:
    return forms.CharField(
        label=_("Public reason"),
        required=required,
        max_length=Ruling._meta.get_field("reason").max_length,
        help_text=_("Everyone who can see the competition can read this."),
        widget=forms.TextInput({"size": 50}),
    )


class EntrantForm(forms.Form):
    not_after: tuple[str, ...] = (Ruling.Kind.ANNUL,)
    """The rulings after which an entrant is not offered."""

    def __init__(self, competition: Competition, known: QuerySet[Player], data: Any = None) -> None:
        super().__init__(data)
        player: forms.Field = PlayerField(known, label=_("Who"))
        gone = competition.rulings.filter(kind__in=self.not_after).values("player")
        drawn = competition.entrants.exclude(group=None).exclude(player__in=gone).order_by("player__key")
        if names := list(drawn.values_list("player__name", flat=True)):
            player.widget = forms.Select(choices=[(name, name) for name in ("", *names)])
        self.fields = {"player": player, **self.fields}


class DeductionForm(EntrantForm):
    points = forms.IntegerField(label=_("Points to take"), min_value=1, max_value=rulings.MOST_DEDUCTED)
    why = public_reason(required=True)

    def rulings(self) -> list[Ruling]:
        return rulings.deduction(*(self.cleaned_data[name] for name in ("player", "points", "why")))


class WithdrawalForm(EntrantForm):
    not_after = Ruling.WITHDRAWALS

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
    names = NamesField(
        MAX_ENTRANTS, label=_("In the order drawn"), help_text=_("One on each line, the highest place first.")
    )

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
