"""Proposing times, and choosing what to share."""

from datetime import datetime
from typing import Any

from django import forms
from django.core.validators import RegexValidator
from django.utils import timezone
from django.utils.translation import gettext_lazy as _

from league.arrangements.queries.plans import Plan
from league.arrangements.rules import LONGEST_PLACE
from league.arrangements.services.times import check_time
from league.core.forms.fields import DayAndTimeField, refusal_as_error

TIMES_ASKED = ("first", "second", "third")


class ProposalForm(forms.Form):
    first = DayAndTimeField(label=_("First choice"))
    second = DayAndTimeField(label=_("Second choice (optional)"))
    third = DayAndTimeField(label=_("Third choice (optional)"))
    place = forms.CharField(label=_("Where (optional)"), max_length=LONGEST_PLACE, required=False)

    def __init__(self, plan: Plan, data: Any = None) -> None:
        own = plan.times if plan.is_own_proposal else ()
        place = plan.arrangement.proposed_place if plan.times else plan.place
        super().__init__(data, initial={"place": place, **dict(zip(TIMES_ASKED, own, strict=False))}, label_suffix="")
        self.plan = plan
        for name in TIMES_ASKED:
            day = self.fields[name].widget.widgets[0]
            day.attrs |= {"min": timezone.localdate().isoformat(), "aria-label": _("Day")}
            if plan.deadline:
                day.attrs["max"] = timezone.localdate(plan.deadline).isoformat()

    def clean(self) -> None:
        for name in TIMES_ASKED:
            try:
                with refusal_as_error():
                    if moment := self.cleaned_data.get(name):
                        check_time(self.plan, moment)
            except forms.ValidationError as error:
                self.add_error(name, error)

    @property
    def times(self) -> list[datetime]:
        return [self.cleaned_data[name] for name in TIMES_ASKED if self.cleaned_data[name]]


class AnswerForm(forms.Form):
    """What every button on the page sends."""

    version = forms.IntegerField(min_value=0)
    pick = forms.DateTimeField(required=False)


class PreferencesForm(forms.Form):
    phone = forms.CharField(
        label=_("Phone number for opponents"),
        max_length=30,
        required=False,
        widget=forms.TelInput({"autocomplete": "tel"}),
        validators=[
            RegexValidator(r"\A\+?[ ()./-]*(?:[0-9][ ()./-]*){3,}\Z", _("Use digits, such as +44 20 7946 0000."))
        ],
    )
    email = forms.EmailField(label=_("Email address for opponents"), max_length=254, required=False)
    reminders = forms.BooleanField(label=_("Remind me before a match or a deadline"), required=False)
