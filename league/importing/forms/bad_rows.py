"""Correcting or skipping a sheet's bad rows, and taking those answers back."""

from collections import defaultdict
from collections.abc import Iterator, Mapping
from dataclasses import replace
from itertools import islice
from typing import Any, NamedTuple

from django import forms
from django.utils.translation import gettext, ngettext
from django.utils.translation import gettext_lazy as _

from league.importing.rules.corrections import BadRow, Correction, Corrections
from league.importing.rules.report import SKIP, Choices, Report
from league.importing.rules.sheets.errors import printable

# A form can send 1,000 fields.
MOST_CELLS_OFFERED = 30
MOST_ANSWERS_LISTED = 200
MAX_CELL_LENGTH = 1000
EVERY_ROW = "every-row"


class OfferedRow(NamedTuple):
    bad: BadRow
    cells: dict[int, forms.BoundField]
    skip: forms.BoundField


class BadRowsForm(forms.Form):
    undo = forms.MultipleChoiceField(
        label=_("Tick any that you want to take back"), required=False, widget=forms.CheckboxSelectMultiple
    )

    def __init__(self, choices: Choices, report: Report, data: Any = None) -> None:
        super().__init__(data)
        self.choices = choices
        self.misspellings = {text: self._offer_fix(text, count) for text, count in report.misspellings.items()}
        in_use = {column.heading for column in report.columns if column.field}
        self.rows = [self._offer_row(bad, in_use) for bad in report.bad_rows]
        if answers := list(self._answers()):
            self.fields["undo"].choices = answers  # type: ignore[attr-defined]
        else:
            del self.fields["undo"]

    def show_again(self, sent: Mapping[str, str]) -> None:
        """Fill in what a stale page sent for the rows and misspellings that are still here."""
        fields = [field for text, field in self.misspellings.items() if sent.get(f"key_{field.name}") == text]
        for row in self.rows:
            fields += [*row.cells.values(), row.skip] if sent.get(f"key_{row.bad.number}") == row.bad.key else []
        self.initial.update({field.name: sent[field.name] for field in fields if field.name in sent})

    def clean(self) -> None:
        for row in self.rows:
            if self.cleaned_data.get(row.skip.name) and self._typed(row):
                self.add_error(
                    row.skip.name, gettext("You changed this row and also ticked Skip. Do one or the other.")
                )

    def revised(self, *, skips_the_rest: bool = False) -> Choices:
        undone = set(self.cleaned_data.get("undo", ()))
        corrections = {key: each for key, each in self.choices.corrections.items() if key not in undone}
        for row in self.rows:
            bad = row.bad
            if (after := self._typed(row)) or self.cleaned_data[row.skip.name]:
                corrections[bad.key] = Correction(row=bad.number, before=bad.written, after=after)
        respellings = {was: now for was, now in self.choices.respellings.items() if f"text-{was}" not in undone}
        typed = {text: self.cleaned_data[field.name] for text, field in self.misspellings.items()}
        respellings |= {was: now for was, now in typed.items() if now and now != was}
        bad_rows = SKIP if skips_the_rest else None if EVERY_ROW in undone else self.choices.bad_rows
        return replace(self.choices, corrections=corrections, respellings=respellings, bad_rows=bad_rows)

    def _offer_fix(self, text: str, count: int) -> forms.BoundField:
        label = gettext("“%(text)s” is in %(count)s bad rows. Read it as") % {"text": printable(text), "count": count}
        name = f"fix_{sum(each.startswith('fix_') for each in self.fields)}"
        self.fields[name] = forms.CharField(label=label, required=False, max_length=MAX_CELL_LENGTH)
        return self[name]

    def _offer_row(self, bad: BadRow, in_use: set[str]) -> OfferedRow:
        cells = {index: cell for index, cell in enumerate(bad.cells) if len(cell.text) <= MAX_CELL_LENGTH}
        faulty = [index for index, cell in cells.items() if cell.is_faulty]
        # A row that is not under a header, or that has too many cells, may need any of them changed.
        wanted = [index for index, cell in cells.items() if cell.heading in in_use or cell.text.strip()]
        offered = {}
        for index in sorted(islice(dict.fromkeys(faulty + wanted), MOST_CELLS_OFFERED)):
            heading, text, is_faulty = cells[index]
            self.fields[name := f"cell_{bad.number}_{index}"] = forms.CharField(
                label=heading,
                initial=" ".join(text.split()),
                required=False,
                max_length=MAX_CELL_LENGTH,
                widget=forms.TextInput({"class": "faulty"} if is_faulty else {}),
            )
            offered[index] = self[name]
        self.fields[name := f"skip_{bad.number}"] = forms.BooleanField(label=_("Skip this row"), required=False)
        return OfferedRow(bad, offered, self[name])

    def _typed(self, row: OfferedRow) -> list[str] | None:
        """The row's cells, if any was changed."""
        typed = {index: self.cleaned_data.get(field.name, field.initial) for index, field in row.cells.items()}
        changed = {index: text for index, text in typed.items() if text != row.cells[index].initial}
        return [changed.get(index, cell.text) for index, cell in enumerate(row.bad.cells)] if changed else None

    def _answers(self) -> Iterator[tuple[str, str]]:
        if self.choices.bad_rows:
            yield EVERY_ROW, gettext("Every other bad row is skipped.")
        for was, now in self.choices.respellings.items():
            yield f"text-{was}", _respelling(was, now)
        for key, each in list(self.choices.corrections.items())[-MOST_ANSWERS_LISTED:]:
            yield key, _describe(each)


class ForgettingForm(forms.Form):
    """The answers that an import has stored. One that was given for several rows is listed once."""

    forget = forms.MultipleChoiceField(
        label=_("Answers"),
        widget=forms.CheckboxSelectMultiple,
        error_messages={
            "required": _("Tick the answers to forget."),
            "invalid_choice": _("One of those has been forgotten already."),
        },
    )

    def __init__(self, corrections: Corrections, data: Any = None) -> None:
        super().__init__(data)
        alike = defaultdict(list)
        for key, each in sorted(corrections.items(), key=lambda item: (not item[1].respelt, item[1].row)):
            alike[" ".join(_respelling(*fix) for fix in each.respelt.items()) or _describe(each)].append(key)
        listed = dict(islice(alike.items(), MOST_ANSWERS_LISTED))
        self._keys = {keys[0]: keys for keys in listed.values()} | {EVERY_ROW: list(corrections)}
        choices = [(keys[0], label) for label, keys in listed.items()]
        if (count := len(alike)) > 1:
            everything = ngettext("%(count)s answer", "All %(count)s answers", count) % {"count": f"{count:,}"}
            choices.insert(0, (EVERY_ROW, everything))
        self.fields["forget"].choices = choices  # type: ignore[attr-defined]

    def chosen(self) -> set[str]:
        return {key for each in self.cleaned_data["forget"] for key in self._keys[each]}


def _respelling(was: str, now: str) -> str:
    return gettext("In any bad row, “%(was)s” is read as “%(now)s”.") % {"was": printable(was), "now": printable(now)}


def _describe(correction: Correction) -> str:
    changes = ", ".join(f"“{was}” → “{now}”" for was, now in correction.changes)
    if correction.is_erased:
        text = gettext("Row %(row)s is skipped. Its text was erased when a player was anonymised.")
    elif correction.after:
        text = gettext("Row %(row)s (%(text)s) is corrected: %(changes)s")
    else:
        text = gettext("Row %(row)s (%(text)s) is skipped.")
    return text % {"row": correction.row, "text": correction.text, "changes": changes}
