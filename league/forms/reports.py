"""What players send about a result."""

from dataclasses import replace
from typing import cast

from django import forms
from django.http import QueryDict
from django.utils.formats import date_format
from django.utils.timezone import localtime
from django.utils.translation import gettext
from django.utils.translation import gettext_lazy as _

from league.forms.fields import ReasonForm
from league.forms.line_up import LineUp, line_up_query
from league.forms.matches import CorrectionForm, MatchForm
from league.forms.sides import SideForm
from league.forms.staleness import initial_values
from league.models import Match, Player
from league.queries.outcomes import offered_outcomes
from league.queries.reports import sides_in_words
from league.services.checking import MAX_REASON_LENGTH


class ReportForm(MatchForm):
    """The organisers' form, with its names taken from a line-up. `amended` is the report that it edits."""

    def __init__(self, line_up: LineUp, amended: Match | None = None) -> None:
        self.line_up, self.amended = line_up, amended
        data = {name: value for name, value in line_up.data.items() if not name.startswith("side")}
        for number, side in enumerate(line_up.sides, start=1):
            data |= {name: line_up.data.get(name, "") for name in (f"side{number}-score", f"side{number}-place")}
            data |= {f"side{number}-{slot}-name": player.name for slot, player in enumerate(side, start=1)}
        super().__init__(line_up.competition, Player.objects.filter(pk__in=[each.pk for each in line_up.players]), data)
        self.label_suffix = ""
        if amended:
            self.fields["played_at"].initial, self.fields["played_at"].help_text = amended.at, ""

    def initial_sides(self) -> list[dict[str, object]]:
        return []

    def clean(self) -> None:
        super().clean()
        # This form has no statistics, so an edit keeps those that came another way.
        kept = (self.amended and self.amended.statistics) or {}
        statistics = {player.pk: kept[player.pk] for player in self.line_up.players if player.pk in kept}
        self.result = replace(self.result, statistics=statistics)

    @property
    def rows(self) -> list[tuple[SideForm, list[Player]]]:
        return list(zip(self.sides, self.line_up.sides, strict=False))

    @property
    def winners(self) -> list[tuple[str, str]]:
        """The choices of `winner`, by name."""
        names = {str(side.number): " + ".join(player.name for player in players) for side, players in self.rows}
        offered = cast(list[tuple[str, str]], cast(forms.ChoiceField, self.fields["winner"]).choices)
        # Nobody who was there to report a match has forfeited it.
        return [(value, names.get(value, label)) for value, label in offered if value != "neither"]

    @property
    def has_details(self) -> bool:
        """Whether the time or the outcome is other than the usual."""
        usual = offered_outcomes(self.competition)[0].id
        return any(self["played_at"].value()) or self["outcome"].value() not in (None, str(usual))

    @property
    def problems(self) -> list[str]:
        fields = [field for form in (self, *self.sides) for field in form]
        wrong = [f"{field.label}: {error}" for field in fields for error in field.errors]
        return wrong or list(map(str, self.non_field_errors()))


def as_filled_in(match: Match) -> QueryDict:
    """What a `ReportForm` would have been sent to make this match."""
    stored, data = CorrectionForm(match, Player.objects.none()), QueryDict(line_up_query(match.sides), mutable=True)
    for name, values in initial_values(stored).items():
        data.setlist(name, values)
    return data


def result_facts(match: Match) -> dict[str, object]:
    """What a page that offers to act on a result must still be right about."""
    return {
        gettext("Result"): sides_in_words(match.sides, scheduled=match.status == Match.Status.SCHEDULED),
        gettext("When"): date_format(localtime(match.at), "DATETIME_FORMAT"),
        gettext("How it ended"): match.competition.ruleset.outcome(match.outcome_id or 0).name,
    }


class VersionForm(forms.Form):
    """The version of the report that was on the screen."""

    version = forms.IntegerField(widget=forms.HiddenInput)


class UpholdingForm(ReasonForm, VersionForm):
    # The page itself gives the version, which must be that of the result it shows and never the one sent before.
    fieldsets = [(None, {"fields": ["reason"]})]


class ContestForm(forms.Form):
    reason = forms.CharField(
        label=_("What is wrong with it?"),
        help_text=_("Only the organisers will see this."),
        max_length=MAX_REASON_LENGTH,
        widget=forms.Textarea({"rows": 3}),
        error_messages={"required": _("Say what is wrong with the result.")},
    )
