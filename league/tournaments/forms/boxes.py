"""A box league's newcomers, and who is in which box."""

from collections.abc import Mapping, Sequence
from typing import Any

from django import forms
from django.db.models import QuerySet
from django.utils.translation import gettext
from django.utils.translation import gettext_lazy as _

from league.core.forms.competitions import Naming, option_field
from league.core.forms.fields import NamesField, require_on_roster
from league.core.models import Competition, Player
from league.core.queries.succession import season_after
from league.tournaments.queries.boxes import Move
from league.tournaments.rules.formats import MAX_ENTRANTS


class NewcomersForm(forms.Form):
    names = NamesField(MAX_ENTRANTS, label=_("Names"), help_text=_("One on each line."))
    add_newcomers = forms.BooleanField(label=_("Add new names to the roster"), required=False)

    def __init__(self, known: QuerySet[Player], data: Any = None) -> None:
        super().__init__(data)
        self.known = known

    def clean(self) -> None:
        if not self.cleaned_data["add_newcomers"]:
            require_on_roster(self, self.known)


class BoxesForm(forms.Form):
    """A box number for each entrant."""

    fieldsets: Any = []

    def __init__(self, moves: Sequence[Move], data: Any = None, **kwargs: Any) -> None:
        super().__init__(data, **kwargs)
        self.moves = moves
        for move in moves:
            self.fields[f"box{move.player.pk}"] = forms.IntegerField(
                label=gettext("Box of %(name)s") % {"name": move.player},
                min_value=1,
                max_value=MAX_ENTRANTS,
                required=False,
                initial=move.box,
                disabled=move.player.retired,
            )

    @property
    def lines(self) -> list[tuple[Move, forms.BoundField]]:
        return [(move, self[f"box{move.player.pk}"]) for move in self.moves]

    @property
    def wanted(self) -> Mapping[int, int | None]:
        typed = {move.player.pk: self.cleaned_data[field.name] for move, field in self.lines}
        return {pk: number and number - 1 for pk, number in typed.items()}


class NextPeriodForm(Naming, BoxesForm):
    DATES = ("starts_on", "ends_on", "rolls_over")

    fieldsets = [
        (None, {"fields": ["name", "ends_on", "rolls_over"]}),
        (_("More options"), {"fields": ["starts_on", "slug"], "classes": ["collapse"]}),
    ]

    def __init__(self, last: Competition, moves: Sequence[Move], data: Any = None) -> None:
        super().__init__(moves, data, initial=season_after(last)[1])
        self.fields.update(forms.fields_for_model(Competition, self.DATES, formfield_callback=option_field))
        self.fields["name"].help_text = ""

    def options(self) -> dict[str, str]:
        chosen = {name: self.cleaned_data[name] for name in ("name", *self.DATES)}
        return {name: "" if value is None else str(value) for name, value in chosen.items()}
