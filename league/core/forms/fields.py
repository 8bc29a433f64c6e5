"""Fields that several forms share."""

from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager
from datetime import UTC, date, datetime, time
from typing import Any, cast

from django import forms
from django.contrib.humanize.templatetags.humanize import intcomma
from django.core.validators import MaxValueValidator, MinValueValidator
from django.db.models import QuerySet
from django.utils import timezone
from django.utils.translation import gettext
from django.utils.translation import gettext_lazy as _

from league.core.models import Player
from league.core.queries.calendar import EARLIEST_DAY
from league.core.queries.roster import known_by_name
from league.core.rules.names import MAX_NAME_LENGTH, name_key, tidy_name
from league.core.rules.results import is_whole_day
from league.core.services.validation import MAX_REASON_LENGTH
from ratings.errors import Refused

LATEST_DAY = date(2999, 12, 31)


def set_choices(form: forms.Form, name: str, choices: Iterable[Any]) -> None:
    cast(forms.ChoiceField, form.fields[name]).choices = list(choices)


@contextmanager
def refusal_as_error(reword: Callable[[str], str] = str) -> Iterator[None]:
    try:
        yield
    except Refused as refusal:
        raise forms.ValidationError(reword(str(refusal))) from None


class DayField(forms.DateField):
    widget = forms.DateInput({"type": "date"}, "%Y-%m-%d")
    default_validators = [
        MinValueValidator(EARLIEST_DAY, _("That is too long ago. Check the year.")),
        MaxValueValidator(LATEST_DAY, _("That is too far in the future. Check the year.")),
    ]


class DayAndTimeInput(forms.SplitDateTimeWidget):
    """Two inputs, because a browser sends nothing at all from a `datetime-local` that has only its date filled in."""

    def __init__(self) -> None:
        label: Any = _("Time of day")
        super().__init__(None, "%Y-%m-%d", "%H:%M", {"type": "date"}, {"type": "time", "aria-label": label})

    def decompress(self, value: datetime | None) -> tuple[date | None, time | None]:
        day, hour = super().decompress(value)
        return day, None if day and hour and is_whole_day(datetime.combine(day, hour)) else hour

    def id_for_label(self, id_: str) -> str:
        return f"{id_}_0"


class DayAndTimeField(forms.MultiValueField):
    """An optional day, with or without a time. Midnight stands for the whole day."""

    widget = DayAndTimeInput

    def __init__(self, **details: Any) -> None:
        parts = [DayField(required=False), forms.TimeField(required=False)]
        super().__init__(parts, require_all_fields=False, required=False, **details)

    def compress(self, data_list: list[Any]) -> datetime | None:
        day, hour = data_list or (None, None)
        if hour is not None and not day:
            raise forms.ValidationError(gettext("Give the day as well."))
        # Of the two hours that repeat when the clocks go back, this takes the first.
        return timezone.make_aware(datetime.combine(day, hour or time.min)).astimezone(UTC) if day else None


class MomentField(DayAndTimeField):
    """When something happened. `None` means now or, if there is an initial time, that one with its seconds."""

    def compress(self, data_list: list[Any]) -> datetime | None:
        day, hour = data_list or (None, None)
        # Compare local clock times, so that a match in the hour that repeats when clocks go back does not move.
        was = self.initial and timezone.localtime(self.initial)
        if was and day == was.date() and hour in (None, time(was.hour, was.minute)):
            return None
        # Without a time, today's match comes after the others of today.
        if day == timezone.localdate() and hour is None:
            return timezone.now()
        return super().compress(data_list)


class NameInput(forms.TextInput):
    """Offers what the page's `<datalist id="names">` holds, which a script fills as the user types."""

    def __init__(self, attrs: dict[str, Any] | None = None) -> None:
        super().__init__({"list": "names", "autocomplete": "off", "spellcheck": "false", **(attrs or {})})


class PlayerField(forms.CharField):
    """One of `players`, by name or alias."""

    widget = NameInput

    def __init__(self, players: QuerySet[Player], **kwargs: Any) -> None:
        super().__init__(max_length=MAX_NAME_LENGTH, **kwargs)
        self.players = players

    def clean(self, value: Any) -> Player | None:
        if not (name := super().clean(value)):
            return None
        if player := known_by_name(self.players, [name]).get(name_key(name)):
            return player
        raise forms.ValidationError(gettext("Nobody here is called “%(name)s”.") % {"name": name})


class NamesField(forms.CharField):
    """A name on each line, as pasted from a spreadsheet's column."""

    widget = forms.Textarea({"rows": 16, "spellcheck": "false"})

    def __init__(self, most: int, **kwargs: Any) -> None:
        super().__init__(max_length=most * (MAX_NAME_LENGTH + 2), **kwargs)
        self.most = most

    def clean(self, value: Any) -> list[str]:
        names = list(filter(None, map(tidy_name, super().clean(value).splitlines())))
        if len(names) > self.most:
            raise forms.ValidationError(gettext("List at most %(limit)s names.") % {"limit": intcomma(self.most)})
        seen = set()
        for name in names:
            if name_key(name) in seen:
                raise forms.ValidationError(gettext("%(name)s is listed twice.") % {"name": name})
            seen.add(name_key(name))
        return names


def require_on_roster(form: forms.Form, known: QuerySet[Player]) -> None:
    """For a form with a `NamesField` called `names`, above a box that adds new names to the roster."""
    names = form.cleaned_data.get("names", [])
    found = known_by_name(known, names)
    if strangers := [name for name in names if name_key(name) not in found]:
        message = gettext("Not on the roster yet: %(names)s. Check the spelling, or tick the box below.")
        form.add_error("names", message % {"names": ", ".join(strangers)})


class ReasonField(forms.CharField):
    widget = forms.Textarea({"rows": 2})

    def __init__(self, *, required: bool = False) -> None:
        super().__init__(
            label=_("Reason") if required else _("Reason (optional)"),
            help_text=_("Kept in the change log. Only organisers see it."),
            max_length=MAX_REASON_LENGTH,
            required=required,
        )


class ReasonForm(forms.Form):
    reason = ReasonField()


class TicksField(forms.MultipleChoiceField):
    """Checkboxes for a list that may have changed since the page was shown. A value that has left it is no error."""

    widget = forms.CheckboxSelectMultiple(attrs={"class": "ticks"})

    def valid_value(self, value: str) -> bool:
        return True
