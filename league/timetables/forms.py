"""What an organiser types to make a timetable, move a match or shift a day."""

import re
from datetime import UTC, date, datetime, time, timedelta
from typing import Any

from django import forms
from django.utils import timezone
from django.utils.translation import gettext
from django.utils.translation import gettext_lazy as _

from league.core.forms.fields import DayAndTimeField, DayField, refusal_as_error, set_choices
from league.core.models import Competition
from league.core.queries.courts import court_in_words, surface_of
from league.timetables.models import Timetable
from league.timetables.queries import Item, Programme
from league.timetables.rules.match_day import Hours
from league.timetables.services.changes import LONGEST_SHIFT
from league.timetables.services.planning import MOST_COURTS, MOST_HOURS, MOST_MINUTES, new_timetable

ROUNDED_TO = 5
RANGE = re.compile(r"(\d{1,4}) ?[-–] ?(\d{1,4})")


class CourtsField(forms.CharField):
    """Names with commas between them. `1-4` stands for four."""

    def prepare_value(self, value: Any) -> Any:
        return value if isinstance(value, str | None) else ", ".join(value)

    def clean(self, value: Any) -> list[str]:
        names = []
        for part in filter(None, map(str.strip, re.split(r"[,;\n]", super().clean(value)))):
            first, last = map(int, found.groups()) if (found := RANGE.fullmatch(part)) else (0, 0)
            names += [str(number) for number in range(first, last + 1)] if first < last else [part]
            if len(names) > MOST_COURTS:
                raise forms.ValidationError(gettext("The most is %(limit)s.") % {"limit": MOST_COURTS})
        return names


class HoursForm(forms.Form):
    day = DayField(label=_("Day"))
    opens = forms.TimeField(label=_("From"), widget=forms.TimeInput({"type": "time"}, "%H:%M"))
    closes = forms.TimeField(label=_("Until"), widget=forms.TimeInput({"type": "time"}, "%H:%M"), required=False)
    only = CourtsField(label=_("Only on"), required=False, widget=forms.TextInput({"placeholder": _("all")}))

    @staticmethod
    def initial_for(hours: Hours) -> dict[str, Any]:
        opens, closes = timezone.localtime(hours.opens), hours.closes and timezone.localtime(hours.closes).time()
        return {"day": opens.date(), "opens": opens.time(), "closes": closes, "only": hours.courts}

    @property
    def hours(self) -> Hours:
        """Hours that end before they begin run past midnight."""
        day, opens, closes, only = (self.cleaned_data[name] for name in self.fields)
        last_day = day + timedelta(days=closes is not None and closes < opens)
        return Hours(_moment(day, opens), None if closes is None else _moment(last_day, closes), tuple(only))


class TimetableForm(forms.Form):
    """Its `rows` are the hours: those that are filled in, and an empty one for more."""

    courts = CourtsField(help_text=_("Their numbers or names, such as 1-4 or Centre, 2, 3."))
    match_minutes = forms.IntegerField(label=_("Minutes for a match"), min_value=1, max_value=MOST_MINUTES, initial=30)
    rest_minutes = forms.IntegerField(label=_("Minutes of rest"), min_value=0, max_value=MOST_MINUTES, initial=10)

    def __init__(self, competition: Competition, stored: Timetable | None, data: Any) -> None:
        initial = {name: getattr(stored, name) for name in self.base_fields} if stored else {"courts": "1, 2"}
        super().__init__(data, initial=initial)
        self.competition = competition
        self.fields["courts"].label = surface_of(competition).plural
        prefixes = [f"hours{number}" for number in range(MOST_HOURS)]
        if data is None:
            known = zip(prefixes, stored.hours if stored else [Hours(soon())], strict=False)
            self.filled = [HoursForm(initial=HoursForm.initial_for(hours), prefix=prefix) for prefix, hours in known]
        else:
            typed = [each for each in prefixes if any(data.get(f"{each}-{name}") for name in HoursForm.base_fields)]
            self.filled = [HoursForm(data, prefix=prefix) for prefix in typed or prefixes[:1]]
        used = {each.prefix for each in self.filled}
        self.spare = next((HoursForm(prefix=prefix) for prefix in prefixes if prefix not in used), None)

    def clean(self) -> None:
        if not all(each.is_valid() for each in self.filled):
            raise forms.ValidationError(gettext("Please correct what is marked below."))
        if not self.errors:
            with refusal_as_error():
                hours = [each.hours for each in self.filled]
                self.timetable = new_timetable(self.competition, hours=hours, **self.cleaned_data)
            self.start = max(self.timetable.hours[0].opens, soon())


class MoveForm(forms.Form):
    starts_at = DayAndTimeField(label=_("When"))
    court = forms.ChoiceField(label=_("Where"))
    pinned = forms.BooleanField(
        label=_("Pin it"),
        required=False,
        help_text=_("A pinned match keeps its time and place when you make the timetable again or shift the day."),
    )

    def __init__(self, programme: Programme, item: Item, data: Any) -> None:
        super().__init__(data, initial={"starts_at": item.starts_at, "court": item.court, "pinned": item.pinned})
        courts = dict.fromkeys(filter(None, (*programme.timetable.courts, item.court)))
        set_choices(self, "court", ((each, court_in_words(each, programme.competition)) for each in courts))

    def clean_starts_at(self) -> datetime:
        moment: datetime | None = self.cleaned_data["starts_at"]
        if not (moment and self.data.get("starts_at_1")):
            raise forms.ValidationError(gettext("Give a day and a time."))
        return moment


class ShiftForm(forms.Form):
    minutes = forms.IntegerField(
        label=_("Minutes later"),
        min_value=-LONGEST_SHIFT,
        max_value=LONGEST_SHIFT,
        help_text=_("A negative number brings them forward."),
    )


def soon() -> datetime:
    """Now, rounded up to a time that reads well."""
    now = timezone.now().replace(second=0, microsecond=0)
    return now + timedelta(minutes=-now.minute % ROUNDED_TO)


def _moment(day: date, hour: time) -> datetime:
    return timezone.make_aware(datetime.combine(day, hour)).astimezone(UTC)
