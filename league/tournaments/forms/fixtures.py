"""A page of fixtures, each with a little form of its own."""

from collections import ChainMap, Counter
from collections.abc import Iterable, Mapping, Sequence
from datetime import datetime, timedelta
from typing import Any, cast

from django import forms
from django.utils import timezone
from django.utils.translation import gettext
from django.utils.translation import gettext_lazy as _

from league.core.forms.fields import DayAndTimeField, set_choices
from league.core.forms.scores import ScoreForm
from league.core.labels import Text
from league.core.models import Competition, Event
from league.core.queries.competitions import offered_outcomes
from league.core.rules.notation import write_line
from league.core.rules.results import Outcome
from league.core.rules.ruleset import Ruleset
from league.core.services.matches import Result
from league.tournaments.queries.games import Game
from league.tournaments.queries.rounds import Engagement, Entry, Placeholder, Stage, pairing_of
from league.tournaments.services.fixtures import Key, Times, report_versions

FORFEITS = {"home_forfeited": "2", "away_forfeited": "1", "neither": "neither"}


class FixturesForm(forms.Form):
    """`rows` pairs each fixture with its form, or with `None` if it is no longer waiting to be played."""

    def __init__(self, entries: Sequence[Any], others: Iterable[Any], data: Any, **kwargs: Any) -> None:
        """`others` may have been on the page that sent `data`, before results or dates moved them off this one."""
        super().__init__(data, **kwargs)
        # A list of outcome types always sends one.
        names = (name for name, value in self.data.items() if value and not name.endswith("-outcome"))
        self.filled = {name.rpartition("-")[0] for name in names} - {""}
        listed = {self.prefix_of(each): each for each in entries}
        if self.filled - listed.keys():
            listed |= {prefix: each for each in others if (prefix := self.prefix_of(each)) in self.filled}
        self.has_strays = bool(self.filled - listed.keys())
        self.rows = [(each, self.form_for(each, data) if each.is_open else None) for each in listed.values()]
        self.parts: list[Any] = [form for _each, form in self.rows if form is not None]

    def prefix_of(self, entry: Any) -> str:
        raise NotImplementedError

    def form_for(self, entry: Any, data: Any) -> forms.Form:
        raise NotImplementedError

    def clean(self) -> None:
        if not all([form.is_valid() for form in self.parts]):  # noqa: C419
            self.add_error(None, gettext("Nothing has been saved. Please correct what is marked below."))
        elif self.has_strays:
            message = gettext(
                "Nothing has been saved, because a match that you filled in has been voided or drawn again since you "
                "opened this page. Check the matches below, and save again."
            )
            self.add_error(None, message)


class FixtureResultForm(ScoreForm):
    winner = forms.ChoiceField(label=_("Who won?"), required=False)

    result: Result | None = None
    """`None` if it was left empty."""

    def __init__(
        self, ruleset: Ruleset, engagement: Engagement, outcomes: Sequence[Outcome], data: Any, prefix: str
    ) -> None:
        super().__init__(data, prefix=prefix)
        self.engagement = engagement
        self.add_score_fields(ruleset, outcomes, [engagement.home.name, engagement.away.name])
        self.is_chess_game &= engagement.best_of <= 1
        # Saying who forfeited chooses that outcome, so the usual two need no list.
        self.offers_outcomes = [each.is_forfeit for each in outcomes[1:]] not in ([], [True])
        home, away = ({"name": each.name} for each in (engagement.home, engagement.away))
        winners: list[tuple[str, Text]] = [("", _("By the score"))]
        winners += [("1", _("%(name)s won") % home), ("2", _("%(name)s won") % away)]
        winners += [("draw", _("A draw"))] * (not engagement.game.node)
        forfeits: list[Text] = [_("%(name)s forfeited") % home, _("%(name)s forfeited") % away, _("Both forfeited")]
        self.forfeits = [each.id for each in outcomes if each.is_forfeit]
        # With no outcome type for it, a forfeit would be stored as a match that was played.
        winners += [each for each in zip(FORFEITS, forfeits, strict=True) if self.forfeits or each[0] == "neither"]
        set_choices(self, "winner", winners)
        for name, label in ("home", _("Score of %(name)s") % home), ("away", _("Score of %(name)s") % away):
            self.fields[name].widget.attrs["aria-label"] = label
        for name in ("winner", "outcome"):
            self.fields[name].widget.attrs["aria-label"] = self.fields[name].label

    def name_of(self, number: int, what: str) -> str:
        side = ("home", "away")[number - 1]
        return side if what == "score" else f"{side}_{what}"

    @property
    def has_unusual_ending(self) -> bool:
        is_chosen = self.holds("neutral") or any(
            choice.is_chosen and choice.value and not choice.score for choice in self.winners
        )
        return (
            is_chosen
            or bool(self.non_field_errors())
            or self["outcome"].value() not in (None, "", str(self.outcomes[0].id))
        )

    def ending(self) -> tuple[str, int | None]:
        winner, outcome = super().ending()
        if winner in FORFEITS and self.forfeits and outcome not in self.forfeits:
            outcome = self.forfeits[0]
        return FORFEITS.get(winner, winner), outcome

    def clean(self) -> None:
        if self.errors or self.is_blank:
            return
        if [self.cleaned_data["home"], self.cleaned_data["away"]].count(None) == 1:
            raise forms.ValidationError(gettext("Give both scores, or neither."))
        line_ups = {number: side.players for number, side in enumerate(self.engagement.game.sides, start=1)}
        self.result = self.read_result(line_ups, list(map(str, self.headings)))

    def repeats_what_is_stored(self) -> bool:
        if not (self.is_valid() and self.result):
            return self.is_valid()
        game = self.engagement.game
        is_same = list(self.result.sides) == list(game.sides) and self.result.outcome in (None, game.outcome_id)
        return is_same and not game.is_scheduled

    @property
    def as_typed(self) -> str:
        """What was entered, in words, to show when the match no longer has fields on the page."""
        if self.is_valid() and self.result:
            score = write_line(self.result.sides, self.scoring)
        else:
            rows = [boxes.fields for boxes in (*self.sets, self.totals) if boxes.is_filled]
            score = " ".join("–".join(filter(None, (field.value() for field in row))) for row in rows)
        winner = self["winner"].value()
        choices = dict(cast(Any, self.fields["winner"]).choices)
        return ", ".join(filter(None, [score, winner and str(choices.get(winner, ""))]))


class ResultsForm(FixturesForm):
    def __init__(
        self, competition: Competition, entries: Sequence[Engagement], others: Iterable[Engagement], data: Any = None
    ) -> None:
        self.ruleset, self.outcomes = competition.ruleset, offered_outcomes(competition)
        super().__init__(entries, others, data)
        ids = [each.game.id for each, _form in self.rows if each.game.status == Event.Status.REPORTED]
        self.versions = dict(ChainMap(*report_versions(ids)))
        """Of the reported results, by match. A tick sends back the version that it stood beside."""
        self.overtaken: dict[int, str] = {}
        """By match, what has become of one that was filled in or ticked."""

    @staticmethod
    def fields_for_each(competition: Competition) -> int:
        """At most how many fields one fixture sends, counting the tick that answers a question."""
        sample = ScoreForm()
        sample.add_score_fields(competition.ruleset, [], ["", ""])
        return len(sample.fields) + 1

    @property
    def lines(self) -> list[tuple[Engagement, Any, int | None, str | None]]:
        return [
            (each, form, self.versions.get(each.game.id), self.overtaken.get(each.game.id)) for each, form in self.rows
        ]

    @property
    def confirmed(self) -> dict[int, int]:
        return {pk: version for pk, version in self.versions.items() if self._tick(pk) == str(version)}

    @property
    def results(self) -> dict[int, Result]:
        return {form.engagement.game.id: form.result for form in self.parts if form.result}

    def prefix_of(self, entry: Engagement) -> str:
        return f"match{entry.game.id}"

    def form_for(self, entry: Engagement, data: Any) -> FixtureResultForm:
        return FixtureResultForm(self.ruleset, entry, self.outcomes, data, self.prefix_of(entry))

    def clean(self) -> None:
        super().clean()
        closed = (each for each, form in self.rows if form is None and self.prefix_of(each) in self.filled)
        self.overtaken = {each.game.id: news for each in closed if (news := self._news_of(each))}
        if self.overtaken:
            message = gettext("This page was out of date, so nothing has been saved. Check it, and save again.")
            self.add_error(None, message)

    def refuse(self, reasons: Mapping[int, str]) -> None:
        for form in self.parts:
            if reason := reasons.get(form.engagement.game.id):
                form.add_error(None, reason)

    def _news_of(self, entry: Engagement) -> str:
        if self._tick(entry.game.id) and entry.is_unconfirmed and entry.game.id not in self.confirmed:
            return gettext("This report has been changed or disputed since you ticked it.")
        if (late := self.form_for(entry, self.data)).repeats_what_is_stored():
            return ""
        return gettext("You entered %(typed)s, but this match had been settled as shown.") % {"typed": late.as_typed}

    def _tick(self, pk: int) -> str | None:
        return self.data.get(f"match{pk}-confirm")


class StartForm(forms.Form):
    at = DayAndTimeField(label="")

    def __init__(self, entry: Entry, data: Any, prefix: str) -> None:
        super().__init__(data, prefix=prefix, initial={"at": entry.starts_at})
        self.entry, self.heading = entry, pairing_of(entry)
        inputs: Any = self.fields["at"].widget
        inputs.widgets[0].attrs["aria-label"] = self.heading


class ScheduleForm(FixturesForm):
    whole_round = DayAndTimeField(label=_("The whole round"), help_text=_("The time of day is optional."))
    interval = forms.IntegerField(
        label=_("Then a round every … days"),
        required=False,
        min_value=1,
        max_value=365,
        help_text=_("7 is weekly. Leave empty to date only this round."),
    )
    overrule = forms.BooleanField(label=_("Also move matches that have a date of their own"), required=False)

    def __init__(self, from_here_on: Sequence[Stage], entries: Sequence[Entry], data: Any = None) -> None:
        self.stages, everything = from_here_on, from_here_on[0].entries
        usual = Counter(each.round_starts_at for each in everything if each.is_open and each.round_starts_at)
        super().__init__(entries, everything, data, initial={"whole_round": max(usual, key=usual.get, default=None)})  # type: ignore[arg-type]

    @property
    def has_own_dates(self) -> bool:
        timed: list[Game | Placeholder] = [each for stage in self.stages for each in stage.unfinished]
        timed += [each for stage in self.stages for each in stage.placeholders]
        return any(each.starts_at != each.round_starts_at for each in timed)

    @property
    def times(self) -> Times:
        sent = (form for form in self.parts if form.add_prefix("at_0") in self.data)
        return {form.entry.key: form.cleaned_data["at"] for form in sent if form.has_changed()}

    @property
    def round_times(self) -> Times:
        first, interval = self.cleaned_data["whole_round"], self.cleaned_data["interval"]
        if not (interval or "whole_round" in self.changed_data or (first and self.cleaned_data["overrule"])):
            return {}
        # Added to the local time, so that the hour holds when the clocks change.
        start = first and timezone.localtime(first)
        times: dict[Key, datetime | None] = {}
        for stage in self.stages[: None if interval else 1]:
            times |= {each.key: start for each in stage.entries}
            # That match goes with the final.
            if interval and not stage.is_for_third_place:
                start += timedelta(days=interval)
        return times

    def prefix_of(self, entry: Entry) -> str:
        return f"match{entry.key}"

    def form_for(self, entry: Entry, data: Any) -> StartForm:
        return StartForm(entry, data, self.prefix_of(entry))

    def clean(self) -> None:
        super().clean()
        if self.cleaned_data.get("interval") and self.cleaned_data.get("whole_round", True) is None:
            self.add_error("whole_round", gettext("Say when this round is, so that the later ones can follow it."))
