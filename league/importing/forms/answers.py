"""The wizard's forms about columns and names. Each turns its answers into new `Choices`."""

from dataclasses import replace
from typing import Any

from django import forms
from django.utils.text import capfirst
from django.utils.translation import gettext
from django.utils.translation import gettext_lazy as _

from league.core.forms.fields import NameInput
from league.core.rules.names import MAX_NAME_LENGTH, name_key
from league.importing.rules.report import NONE, Asked, Choices, Report, row_numbers
from league.importing.rules.sheets import FIELDS, parse_answer

SOME = "some"
SHEET_NAME = NameInput({"list": "sheet-names"})
MAX_PAIRS = 200
MOST_SAMPLES = 3
WORK_IT_OUT = ("", _("Work it out"))
MEANINGS = {
    "": _("Ignore"),
    "played_at": _("Date and time"),
    "side_a": _("First player or team"),
    "side_b": _("Second player or team"),
    "sides": _("Both, as in Ada v Bo"),
    "score_a": _("Score of the first"),
    "score_b": _("Score of the second"),
    "score": _("Both scores, or sets, as in 3-1"),
    "winner": _("Winner"),
    "loser": _("Loser"),
    "draw": _("Whether it was a draw after all"),
    "decider": _("Penalties or deciding set"),
    "outcome": _("How it ended, such as Forfeit"),
    "sets": _("The sets, beside the sets won"),
    "seat": _("Side A's colour or venue, if White's or the home score is first"),
    "neutral": _("Whether it was on neutral ground"),
    _("With more than two sides"): {
        "ranking": _("Who came 1st, 2nd, 3rd…"),
        "points": _("Score of the player in the heading"),
        "entrants": _("One of several players"),
        "entrant_scores": _("Score of one of several players"),
    },
    _("With a row for each player"): {
        "match": _("Which match"),
        "team": _("Which side"),
        "player": _("Player"),
        "team_score": _("Score of their side"),
        "place": _("Place of their side"),
    },
}


class ColumnsForm(forms.Form):
    SETTINGS = ("worksheet", "date_order", "wins", "split", "encoding", "competition_column")
    QUESTIONS = (*SETTINGS, "changed_rows", "other_seasons", "rematches", "map")

    worksheet = forms.ChoiceField(label=_("Worksheet"), required=False)
    date_order = forms.ChoiceField(
        label=_("Dates such as 03/04"),
        required=False,
        choices=[WORK_IT_OUT, ("dmy", _("Day first")), ("mdy", _("Month first"))],
    )
    wins = forms.ChoiceField(
        label=_("Who wins"),
        required=False,
        choices=[WORK_IT_OUT, ("highest", _("The highest score")), ("lowest", _("The lowest score"))],
    )
    split = forms.CharField(
        label=_("Between teammates"),
        required=False,
        max_length=10,
        help_text=_("A + always separates teammates. Type none if nothing else does."),
    )
    encoding = forms.CharField(
        label=_("Text encoding"), required=False, max_length=30, help_text=_("If names look garbled, such as cp1250.")
    )

    competition_column = forms.ChoiceField(label=_("A competition for each game in the column"), required=False)

    def __init__(self, choices: Choices, report: Report, data: Any = None, *, is_new: bool = False) -> None:
        """Only a sheet that goes into a new competition can be split by game."""
        super().__init__(data, initial={name: getattr(choices, name) for name in self.SETTINGS})
        self.choices, self.report = choices, report
        self.fields["worksheet"].choices = [WORK_IT_OUT, *((name, name) for name in report.worksheets)]  # type: ignore[attr-defined]
        if len(report.worksheets) < 2:
            del self.fields["worksheet"]
        if choices.wins not in (None, "highest", "lowest"):
            code = gettext("The first side, where the sheet says “%(code)s”") % {"code": choices.wins}
            self.fields["wins"].choices = [WORK_IT_OUT, (choices.wins, code)]  # type: ignore[attr-defined]
        self._offer_games(is_new)
        for index, column in enumerate(report.columns):
            self.fields[f"column_{index}"] = forms.ChoiceField(
                label=column.heading, required=False, choices=MEANINGS, initial=column.field
            )
        obstacle = report.obstacle
        self.asked = obstacle.option if obstacle and obstacle.option in self.QUESTIONS else ""
        if obstacle and obstacle.answers and self.asked:
            self._ask(self.asked, obstacle.answers)
            # A question about columns can also be answered by choosing what each one holds.
            self.fields[self.asked].required = self.asked != "map"
        self.answered = [each for each in report.questions if each.answer and each.option != self.asked]
        for each in self.answered:
            self._ask(each.option, each.answers, each.answer)
        for each in report.questions:
            if len(each.rows) > 1 and each.option in self.fields:
                self._offer_rows(each)

    def _ask(self, option: str, answers: dict[str, str], answer: str | None = None) -> None:
        choices = [(value, capfirst(label)) for value, label in answers.items()]
        self.fields[option] = forms.ChoiceField(
            label=_("Which is it?"), choices=choices, initial=answer, widget=forms.RadioSelect
        )

    def _offer_games(self, is_new: bool) -> None:
        heading = self.choices.competition_column or self.report.column_of_games
        self.game_column = heading if is_new else None
        if self.game_column:
            self.fields["competition_column"] = forms.ChoiceField(
                label=gettext("The column “%(heading)s” seems to say which game was played.") % {"heading": heading},
                required=False,
                choices=[("", _("Keep them in one competition")), (self.game_column, _("Make a competition for each"))],
                widget=forms.RadioSelect,
            )
            self.initial["competition_column"] = self.choices.competition_column or ""
        elif is_new and self.report.columns:
            headings = [(each.heading, each.heading) for each in self.report.columns]
            self.fields["competition_column"].choices = [("", _("None")), *headings]  # type: ignore[attr-defined]
        else:
            del self.fields["competition_column"]

    def _offer_rows(self, question: Asked) -> None:
        is_some = question.answer not in (None, *question.answers)
        answers = question.answers | {SOME: gettext("Only the rows that I tick below are rematches")}
        self._ask(question.option, answers, SOME if is_some else question.answer)
        self.fields["rows"] = forms.MultipleChoiceField(
            label=_("Rematches"),
            required=False,
            choices=question.rows.items(),
            initial=sorted(row_numbers(question.answer or "")) if is_some else [],
            widget=forms.CheckboxSelectMultiple,
        )

    def clean(self) -> None:
        answer, ticked = self.cleaned_data.get("rematches"), self.cleaned_data.get("rows")
        if answer == SOME and not ticked:
            self.add_error("rows", gettext("Tick the rematches, or choose another answer."))
        elif answer == SOME:
            self.cleaned_data["rematches"] = ",".join(ticked or ())
        elif answer == NONE and ticked:
            self.add_error("rows", gettext("You chose to leave every row out. Untick these, or choose another answer."))

    @property
    def answers(self) -> list[tuple[str, forms.BoundField]]:
        """The questions that have been answered, each with its field."""
        return [(each.message, self[each.option]) for each in self.answered]

    @property
    def question(self) -> forms.BoundField | None:
        return self[self.asked] if self.asked in self.fields.keys() - self._on_a_card else None

    @property
    def settings(self) -> list[forms.BoundField]:
        names = () if self.report.is_archive else self.SETTINGS
        return [self[name] for name in names if name in self.fields.keys() - {self.asked, *self._on_a_card}]

    @property
    def _on_a_card(self) -> set[str]:
        return {"competition_column"} if self.game_column else set()

    @property
    def columns(self) -> list[tuple[forms.BoundField, list[str]]]:
        """Each with a few of its values."""
        return [(self[f"column_{index}"], self._samples(index)) for index in range(len(self.report.columns))]

    def _samples(self, index: int) -> list[str]:
        return list(dict.fromkeys(row[index] for row in self.report.sample if any(row[index : index + 1])))[
            :MOST_SAMPLES
        ]

    def revised(self) -> Choices:
        answers: dict[str, Any] = {
            name: self.cleaned_data[name] or None for name in (*self.SETTINGS, self.asked) if name in self.fields
        }
        answers |= {
            each.option: answer for each in self.answered if (answer := self.cleaned_data[each.option]) != each.answer
        }
        mapped = parse_answer(answers.pop("map", "") or "")
        choices = replace(self.choices, **answers)
        if (choices.worksheet, choices.encoding) != (self.choices.worksheet, self.choices.encoding):
            return replace(choices, columns={}, same={}, rematches=None, bad_rows=None, competition_column=None)
        is_changed = any(name.startswith("column_") for name in self.changed_data)
        columns = self._chosen_columns() if is_changed else choices.columns
        added = {name: more and list(dict.fromkeys([*columns.get(name, ()), *more])) for name, more in mapped.items()}
        return replace(choices, columns=columns | added)

    def _chosen_columns(self) -> dict[str, list[str]]:
        """The user's choice of columns. One merely left at Ignore is still asked about if it seems to settle draws."""
        chosen = [self.cleaned_data[field.name] for field, _values in self.columns]
        ignored = self.choices.columns.get("ignore", ())
        columns: dict[str, list[str]] = {name: [] for name in FIELDS}
        for (heading, shown), meaning in zip(self.report.columns, chosen, strict=True):
            if meaning or shown or heading in ignored:
                columns[meaning or "ignore"].append(heading)
        return {name: headings for name, headings in columns.items() if headings or name != "decider"}


class NamesForm(forms.Form):
    spelling = forms.CharField(label=_("In the sheet"), required=False, max_length=MAX_NAME_LENGTH, widget=SHEET_NAME)
    meant = forms.CharField(label=_("Stands for"), required=False, max_length=MAX_NAME_LENGTH, widget=SHEET_NAME)

    def __init__(self, choices: Choices, report: Report, data: Any = None) -> None:
        super().__init__(data)
        self.choices, self.newcomers = choices, set(map(name_key, report.newcomers))
        # The site may have read a name as another by itself, from an earlier answer or a change of name.
        self.assumed = {spelling: name for spelling, name in report.respelt.items() if spelling not in choices.same}
        self.apart = {spelling: name for spelling, name in choices.same.items() if spelling == name}
        joined = {spelling: name for spelling, name in choices.same.items() if spelling != name} | self.assumed
        decided = [(name, spelling) for spelling, name in joined.items()]
        self.pairs = decided + report.similar[:MAX_PAIRS]
        for index, (earlier, later) in enumerate(self.pairs):
            same = gettext("The same: call them %(name)s")
            answers = [("", _("Different")), ("earlier", same % {"name": earlier})]
            if name_key(earlier) in self.newcomers:
                answers.append(("later", same % {"name": later}))
            self.fields[f"pair_{index}"] = forms.ChoiceField(
                label=gettext("%(one)s and %(other)s") % {"one": earlier, "other": later},
                required=False,
                choices=answers,
                initial="earlier" if index < len(decided) else "",
                widget=forms.RadioSelect,
            )

    @property
    def look_alikes(self) -> list[forms.BoundField]:
        return [self[f"pair_{index}"] for index in range(len(self.pairs))]

    def clean(self) -> None:
        spelling, meant = self.cleaned_data.get("spelling"), self.cleaned_data.get("meant")
        if bool(spelling) != bool(meant):
            raise forms.ValidationError(gettext("Give both the spelling and the name that it stands for."))
        if spelling and name_key(spelling) not in self.newcomers | set(map(name_key, self.assumed | self.apart)):
            self.add_error("spelling", gettext("That is not one of the sheet's new names."))

    def revised(self) -> Choices:
        same = dict(self.apart)
        for index, (earlier, later) in enumerate(self.pairs):
            answer = self.cleaned_data[f"pair_{index}"]
            if self.assumed.get(later) != earlier:
                same |= {"earlier": {later: earlier}, "later": {earlier: later}}.get(answer, {})
            elif not answer:
                same[later] = later
        if self.cleaned_data["spelling"]:
            same[self.cleaned_data["spelling"]] = self.cleaned_data["meant"]
        return replace(self.choices, same=same)
