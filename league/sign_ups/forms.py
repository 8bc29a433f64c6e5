"""Joining, and the organiser's forms."""

from datetime import datetime, time
from typing import Any

from django import forms
from django.contrib.auth.models import User
from django.utils import timezone
from django.utils.translation import gettext, pgettext_lazy
from django.utils.translation import gettext_lazy as _

from league.core.forms.fields import DayAndTimeField, TicksField, refusal_as_error, set_choices
from league.core.models import Competition, Player
from league.core.rules.names import MAX_NAME_LENGTH, check_name, tidy_name
from league.core.rules.results import is_whole_day
from league.infra import outbox
from league.infra.text import is_id
from league.sign_ups.models import MOST_ENTRIES, Entry
from league.sign_ups.queries import Sheet, suggested_pairs

LAST_MINUTE = time(23, 59)


class NamesForm(forms.Form):
    name = forms.CharField(label=_("Name"), max_length=MAX_NAME_LENGTH)
    partner = forms.CharField(
        label=_("Partner"),
        max_length=MAX_NAME_LENGTH,
        required=False,
        help_text=_("Leave it empty to be paired by an organiser."),
    )

    def __init__(self, sheet: Sheet, data: Any = None) -> None:
        super().__init__(data, label_suffix="")
        self.sheet = sheet
        if sheet.names_teams:
            self.fields["name"].label = gettext("Team name")
        if not sheet.in_pairs:
            del self.fields["partner"]

    def clean_name(self) -> str:
        return self._checked(self.cleaned_data["name"])

    def clean_partner(self) -> str:
        return self._checked(name) if (name := self.cleaned_data["partner"]) else ""

    def _checked(self, name: str) -> str:
        with refusal_as_error():
            check_name(name, is_team=self.sheet.names_teams)
        return tidy_name(name)

    @property
    def names(self) -> list[str]:
        return list(filter(None, map(self.cleaned_data.get, ("name", "partner"))))


class JoinForm(NamesForm):
    email = forms.EmailField(
        label=_("Email (optional)"),
        max_length=254,
        required=False,
        help_text=_("Only to tell you when you have a place. Players never see it."),
    )

    def __init__(self, sheet: Sheet, own: Player | None, data: Any = None, *, is_signed_in: bool) -> None:
        """A signed-in player has no name to type."""
        super().__init__(sheet, data)
        name = self.fields["name"]
        if own:
            name.widget, name.initial = forms.HiddenInput(), own.name
            name.disabled = True
        elif not sheet.names_teams:
            name.label = gettext("Your name")
            name.widget.attrs["autocomplete"] = "name"
            name.help_text = gettext("It becomes the name under which your account plays.") if is_signed_in else ""
        if is_signed_in or not outbox.reaches(None):
            del self.fields["email"]


class OptionsForm(forms.Form):
    closes_at = DayAndTimeField(
        label=_("Deadline"), help_text=_("Without a time, it is the end of that day. Leave both empty for no deadline.")
    )
    limit = forms.IntegerField(
        label=pgettext_lazy("how many can enter", "Places"),
        min_value=1,
        max_value=MOST_ENTRIES,
        required=False,
        help_text=_("Any more go on a waiting list. A pair takes one place. Leave it empty for no limit."),
    )
    in_pairs = forms.BooleanField(
        label=_("People enter in pairs, or alone to be paired"),
        required=False,
        help_text=_("Otherwise they give the name of a team."),
    )
    allows_accounts = forms.BooleanField(
        label=_("Those who join can make an account"),
        required=False,
        help_text=_("They need no invitation. With an account they can see this competition and report results."),
    )

    def __init__(self, competition: Competition, initial: dict[str, Any], data: Any = None) -> None:
        super().__init__(data, initial=initial)
        if not competition.ruleset.rates_teams:
            del self.fields["in_pairs"]

    def clean_closes_at(self) -> datetime | None:
        moment: datetime | None = self.cleaned_data["closes_at"]
        if moment and is_whole_day(moment):
            return timezone.make_aware(datetime.combine(timezone.localdate(moment), LAST_MINUTE))
        return moment


class RemovalForm(forms.Form):
    entries = TicksField(label=_("Entries, newest first"), error_messages={"required": _("Tick at least one.")})
    with_players = forms.BooleanField(
        label=_("These are junk: also delete the players that they added to the roster"),
        required=False,
        help_text=_("A player who has results, or is in another competition, is kept."),
    )

    def __init__(self, sheet: Sheet, chosen: list[str], data: Any = None) -> None:
        super().__init__(data, initial={"entries": chosen})
        parties = [each for each in sheet.parties(Entry.State) if each.can_leave or not each.is_live]
        entries = [entry for party in reversed(parties) for entry in party.entries]
        # One that has been withdrawn may still have left a junk player behind.
        offered = [each for each in entries if each.state in Entry.LIVE or each.made_player]
        set_choices(self, "entries", [(each.pk, str(each)) for each in offered])

    @property
    def ids(self) -> set[int]:
        return set(map(int, filter(is_id, self.cleaned_data["entries"])))


class PairsForm(forms.Form):
    """Each person has the number of their pair, since a drop-down of partners for each would be huge."""

    def __init__(self, sheet: Sheet, organiser: User, data: Any = None) -> None:
        super().__init__(data)
        pairs, self.ladder = suggested_pairs(sheet, organiser)
        numbers = {pk: number for number, pair in enumerate(pairs, 1) for pk in pair}
        self.entries = sorted(sheet.unpaired(), key=lambda each: numbers.get(each.pk, MOST_ENTRIES))
        for entry in self.entries:
            self.fields[f"pair_of_{entry.pk}"] = forms.IntegerField(
                label=str(entry), required=False, min_value=1, max_value=MOST_ENTRIES, initial=numbers.get(entry.pk)
            )

    def clean(self) -> None:
        groups: dict[int, list[Entry]] = {}
        for entry in self.entries:
            if number := self.cleaned_data.get(f"pair_of_{entry.pk}"):
                groups.setdefault(number, []).append(entry)
        for number, group in groups.items():
            if len(group) != 2:
                message = gettext("Pair %(number)s needs exactly two people, but has: %(names)s.")
                self.add_error(None, message % {"number": number, "names": ", ".join(map(str, group))})
        if not (groups or self.errors):
            self.add_error(None, gettext("Give two people the same number."))
        self.pairs = [[entry.pk for entry in group] for group in groups.values()]
