"""A page of fixtures, each with a little form of its own."""

from collections.abc import Sequence
from datetime import date, datetime, time, timedelta
from typing import Any

from django import forms
from django.utils import timezone
from django.utils.translation import gettext
from django.utils.translation import gettext_lazy as _

from league.forms.fields import DayField, set_choices
from league.forms.matches import PLACES
from league.models import Competition, Event, Report
from league.queries.outcomes import offered_outcomes
from league.queries.tournaments.rounds import Engagement, Stage
from league.rules.outcome import Outcome
from league.services.matches import Result
from ratings.events import Side, places_from_scores
from ratings.validity import MAX_SCORE

FORFEITS = {"home_forfeited": PLACES["2"], "away_forfeited": PLACES["1"], "neither": PLACES["neither"]}


class FixturesForm(forms.Form):
    """`rows` pairs each fixture with its form, or with `None` if it is no longer waiting to be played."""

    def __init__(self, engagements: Sequence[Engagement], data: Any) -> None:
        super().__init__(data)
        self.rows = [(each, self.form_for(each, data) if each.is_open else None) for each in engagements]
        self.parts: dict[int, Any] = {each.game.id: form for each, form in self.rows if form is not None}

    def form_for(self, engagement: Engagement, data: Any) -> forms.Form:
        raise NotImplementedError

    def clean(self) -> None:
        if not all([form.is_valid() for form in self.parts.values()]):  # noqa: C419
            raise forms.ValidationError(gettext("Nothing has been saved. Please correct what is marked below."))


class ScoreForm(forms.Form):
    home = forms.IntegerField(required=False, min_value=0, max_value=MAX_SCORE)
    away = forms.IntegerField(required=False, min_value=0, max_value=MAX_SCORE)
    winner = forms.ChoiceField(required=False)
    outcome = forms.TypedChoiceField(required=False, coerce=int, empty_value=None)

    result: Result | None = None
    """`None` if it was left empty."""

    def __init__(self, engagement: Engagement, outcomes: Sequence[Outcome], data: Any) -> None:
        super().__init__(data, prefix=f"match{engagement.game.id}")
        self.engagement, self.outcomes = engagement, outcomes
        # Saying who forfeited chooses that outcome, so the usual two need no list.
        self.offers_outcomes = [each.is_forfeit for each in outcomes[1:]] not in ([], [True])
        home, away = ({"name": each.name} for each in (engagement.home, engagement.away))
        winners = [("", _("By the score")), ("1", _("%(name)s won") % home), ("2", _("%(name)s won") % away)]
        winners += [("draw", _("A draw"))] * (not engagement.game.node)
        forfeits = (_("%(name)s forfeited") % home, _("%(name)s forfeited") % away, _("Both forfeited"))
        winners += zip(FORFEITS, forfeits, strict=True)
        set_choices(self, "winner", winners)
        set_choices(self, "outcome", [(each.id, each.name) for each in outcomes])
        labels = (_("Score of %(name)s") % home, _("Score of %(name)s") % away, _("Who won?"), _("How it ended"))
        for field, label in zip(self.fields.values(), labels, strict=True):
            field.widget.attrs["aria-label"] = label

    def clean(self) -> None:
        scores, winner = [self.cleaned_data.get(name) for name in ("home", "away")], self.cleaned_data.get("winner")
        if self.errors or (scores == [None, None] and not winner):
            return
        if scores.count(None) == 1:
            raise forms.ValidationError(gettext("Give both scores, or neither."))
        places = (PLACES | FORFEITS)[winner] if winner else places_from_scores(scores)  # type: ignore[arg-type]
        outcome = self.cleaned_data["outcome"]
        if winner in FORFEITS and outcome in (None, *(each.id for each in self.outcomes[:1])):
            outcome = next((each.id for each in self.outcomes if each.is_forfeit), outcome)
        line_ups = (side.players for side in self.engagement.game.sides)
        self.result = Result(list(map(Side, line_ups, places, scores)), outcome=outcome)


class ResultsForm(FixturesForm):
    def __init__(self, competition: Competition, engagements: Sequence[Engagement], data: Any = None) -> None:
        self.outcomes = offered_outcomes(competition)
        super().__init__(engagements, data)
        ids = [each.game.id for each in engagements if each.game.status == Event.Status.REPORTED]
        self.versions = dict(Report.objects.filter(pk__in=ids).values_list("pk", "version"))
        """Of the reported results, by match. A tick sends back the version that it stood beside."""

    @property
    def lines(self) -> list[tuple[Engagement, Any, int | None]]:
        return [(each, form, self.versions.get(each.game.id)) for each, form in self.rows]

    @property
    def confirmed(self) -> dict[int, int]:
        return {pk: version for pk, version in self.versions.items() if self.data.get(f"confirm{pk}") == str(version)}

    def form_for(self, engagement: Engagement, data: Any) -> forms.Form:
        return ScoreForm(engagement, self.outcomes, data)

    @property
    def results(self) -> dict[int, Result]:
        return {pk: form.result for pk, form in self.parts.items() if form.result}

    @property
    def came_too_late(self) -> bool:
        """Whether something was typed for a match that got a result, or ticked for one that changed, meanwhile."""
        ticked = sum(name.startswith("confirm") for name in self.data)
        typed = {
            name.partition("-")[0] for name, value in self.data.items() if value and name.endswith(("-home", "-winner"))
        }
        return ticked > len(self.confirmed) or bool(typed - {form.prefix for form in self.parts.values()})


class StartInput(forms.SplitDateTimeWidget):
    def __init__(self) -> None:
        label: Any = _("Time of day")
        super().__init__(None, "%Y-%m-%d", "%H:%M", {"type": "date"}, {"type": "time", "aria-label": label})

    def decompress(self, value: datetime | None) -> tuple[date | None, time | None]:
        day, hour = super().decompress(value)
        return day, None if hour == time.min else hour


class StartField(forms.MultiValueField):
    """A day, with or without a time. A browser sends nothing at all from a half-filled `datetime-local`."""

    widget = StartInput

    def __init__(self, **details: Any) -> None:
        parts = [DayField(required=False), forms.TimeField(required=False)]
        super().__init__(parts, require_all_fields=False, required=False, **details)

    def compress(self, data_list: list[Any]) -> datetime | None:
        day, hour = data_list or (None, None)
        if hour is not None and not day:
            raise forms.ValidationError(gettext("Give the day as well."))
        return timezone.make_aware(datetime.combine(day, hour or time.min)) if day else None


class StartForm(forms.Form):
    at = StartField()


class ScheduleForm(FixturesForm):
    whole_round = StartField(label=_("The whole round"), help_text=_("The time of day is optional."))
    interval = forms.IntegerField(
        label=_("Then a round every … days"),
        required=False,
        min_value=1,
        max_value=365,
        help_text=_("7 is weekly. Leave empty to date only this round."),
    )

    def form_for(self, engagement: Engagement, data: Any) -> forms.Form:
        form = StartForm(data, prefix=f"match{engagement.game.id}", initial={"at": engagement.game.starts_at})
        inputs: Any = form.fields["at"].widget
        inputs.widgets[0].attrs["aria-label"] = f"{engagement.home.name} – {engagement.away.name}"
        return form

    def clean(self) -> None:
        super().clean()
        if self.cleaned_data.get("interval") and not self.cleaned_data.get("whole_round"):
            self.add_error("whole_round", gettext("Say when this round is, so that the later ones can follow it."))

    def times(self, from_here_on: Sequence[Stage]) -> dict[int, datetime | None]:
        """A time given for one match overrules its round's."""
        times: dict[int, datetime | None] = {}
        first, interval = self.cleaned_data["whole_round"], self.cleaned_data["interval"]
        for later, stage in enumerate(from_here_on[: None if interval else 1] if first else ()):
            # Added to the local time, so that the hour holds when the clocks change.
            start = timezone.localtime(first) + timedelta(days=later * (interval or 0))
            times |= {each.game.id: start for each in stage.engagements}
        sent = {pk: form for pk, form in self.parts.items() if form.add_prefix("at_0") in self.data}
        return times | {pk: form.cleaned_data["at"] for pk, form in sent.items() if form.has_changed()}
