"""Fields that several forms share."""

from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager
from datetime import UTC, date, datetime
from typing import Any, cast

from django import forms
from django.core.validators import MaxValueValidator, MinValueValidator
from django.db.models import QuerySet
from django.utils import timezone
from django.utils.translation import gettext
from django.utils.translation import gettext_lazy as _

from league.models import Player
from league.queries.calendar import EARLIEST_DAY
from league.queries.roster import known_by_name
from league.rules.names import MAX_NAME_LENGTH, name_key
from league.services.checking import MAX_REASON_LENGTH
from ratings.errors import Refused

LATEST_DAY = date(2999, 12, 31)
MINUTES = "%Y-%m-%dT%H:%M"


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
    default_validators = [MinValueValidator(EARLIEST_DAY), MaxValueValidator(LATEST_DAY)]


class MomentField(forms.DateTimeField):
    """Shows minutes only. Left empty or as it was, it gives `None`, so that a stored time keeps its seconds."""

    widget = forms.DateTimeInput({"type": "datetime-local"}, MINUTES)

    def to_python(self, value: Any) -> datetime | None:
        # Compared as text, which keeps a time in the second of the two hours that repeat when the clocks go back.
        if self.initial and value == timezone.localtime(self.initial).strftime(MINUTES):
            return None
        try:
            return super().to_python(value)
        except forms.ValidationError as error:
            if error.code != "ambiguous_timezone" or not error.params:
                raise
            # The form has no way to say which side of a clock change is meant, so take the earlier.
            return timezone.make_aware(error.params["datetime"]).astimezone(UTC)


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
