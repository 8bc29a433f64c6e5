"""What players send about a result."""

from dataclasses import replace

from django import forms
from django.http import QueryDict
from django.utils.translation import gettext
from django.utils.translation import gettext_lazy as _

from league.forms.fields import ReasonForm
from league.forms.line_up import LineUp, line_up_query
from league.forms.matches import CorrectionForm, MatchForm
from league.forms.sides import SideForm
from league.models import Match, Player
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
        names = [" + ".join(player.name for player in side) for side in self.line_up.sides]
        draws = [("draw", gettext("A draw"))] if self.competition.ruleset.engine.allows_draws else []
        return [("", gettext("The higher score")), ("1", names[0]), ("2", names[1]), *draws]

    @property
    def has_details(self) -> bool:
        """Whether the time or the outcome is other than the usual."""
        usual = self.competition.ruleset.outcomes[0].id
        return bool(self["played_at"].value()) or self["outcome"].value() not in (None, str(usual))

    @property
    def problems(self) -> list[str]:
        fields = [field for form in (self, *self.sides) for field in form]
        wrong = [f"{field.label}: {error}" for field in fields for error in field.errors]
        return wrong or list(map(str, self.non_field_errors()))


def as_filled_in(match: Match) -> QueryDict:
    """What a `ReportForm` would have been sent to make this match."""
    stored, data = CorrectionForm(match, Player.objects.none()), QueryDict(line_up_query(match.sides), mutable=True)
    for field in (field for form in (stored, *stored.sides) for field in form):
        data[field.html_name] = field.field.widget.format_value(field.value()) or ""
    data["winner"], data["outcome"] = stored.initial.get("winner", ""), str(match.outcome_id)
    return data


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
