"""What organisers and players type on a challenge ladder's pages."""

from collections.abc import Iterable
from typing import Any

from django import forms
from django.db.models import QuerySet
from django.utils import timezone
from django.utils.translation import gettext
from django.utils.translation import gettext_lazy as _

from league.challenges.models import Challenge
from league.challenges.queries import CurrentList, Place
from league.challenges.rules import MAX_ENTRANTS
from league.core.forms.fields import DayField, NamesField, require_on_roster, set_choices
from league.core.models import Player


class HolidayForm(forms.Form):
    last_day = DayField(label=_("Last day away"))


class NamesForm(forms.Form):
    names = NamesField(
        MAX_ENTRANTS, label=_("Names"), help_text=_("One on each line, the highest first. You can paste a column.")
    )
    add_newcomers = forms.BooleanField(label=_("Add new names to the roster"), required=False)

    def __init__(self, known: QuerySet[Player], data: Any, names: Iterable[str] = ()) -> None:
        super().__init__(data, initial={"names": "\n".join(names), "add_newcomers": not known.exists()})
        self.known = known
        self.fields["names"].required = not self.initial["names"]

    def clean(self) -> None:
        if not self.cleaned_data["add_newcomers"]:
            require_on_roster(self, self.known)


class ActionForm(forms.Form):
    """A choice of what to do. Some choices need a field, which has their name."""

    action = forms.ChoiceField(label=_("What to do"), widget=forms.RadioSelect)

    def offer(self, *choices: tuple[str, str]) -> None:
        set_choices(self, "action", choices)
        offered = dict(choices)
        self.fields = {name: field for name, field in self.fields.items() if name == "action" or name in offered}
        self.fieldsets = [
            (None, {"fields": [name], "classes": [] if name == "action" else [f"when--action--{name}"]})
            for name in self.fields
        ]

    def clean(self) -> None:
        action = self.cleaned_data.get("action")
        for name in self.fields.keys() - {"action", action}:
            self.errors.pop(name, None)
        if action in self.fields and self.cleaned_data.get(action, "") is None:
            self.add_error(action, self.fields[action].error_messages["required"])


class EntrantForm(ActionForm):
    place = forms.IntegerField(label=_("New place"), min_value=1, max_value=MAX_ENTRANTS, required=False)
    holiday = DayField(label=_("Last day away"), required=False)

    def __init__(self, row: Place, data: Any) -> None:
        super().__init__(data)
        away = ("back", gettext("End their holiday")) if row.away_until else ("holiday", gettext("Start a holiday"))
        self.offer(("place", gettext("Move them")), away, ("leave", gettext("Remove them from the list")))


class ChallengeForm(ActionForm):
    extend = DayField(label=_("New last day"), required=False)

    def __init__(self, challenge: Challenge, data: Any) -> None:
        super().__init__(data, initial={"extend": timezone.localdate(challenge.due_at)})
        name = {"name": challenge.defender}
        answers = [
            ("accept", gettext("Accept it for %(name)s") % name),
            ("decline", gettext("Decline it for %(name)s, which is a forfeit") % name),
        ]
        self.offer(
            ("extend", gettext("Extend the deadline")),
            ("cancel", gettext("Cancel it, so that nobody moves")),
            *(answers if challenge.is_waiting else ()),
        )


class OpponentForm(forms.Form):
    opponent = forms.TypedChoiceField(label=_("Whom to challenge"), coerce=int, widget=forms.RadioSelect)

    def __init__(self, current_list: CurrentList, player: Player, data: Any) -> None:
        super().__init__(data)
        rows = current_list.options_of(player.pk).opponents
        set_choices(self, "opponent", [(row.player.pk, f"{row.rank}. {row.player}") for row in rows])
        self.fields["opponent"].error_messages["invalid_choice"] = gettext("They can no longer be challenged.")
