"""The forms that take a file, and say where it goes."""

from typing import Any

from django import forms
from django.core.files.uploadedfile import UploadedFile
from django.db.models import QuerySet
from django.utils import timezone
from django.utils.translation import gettext
from django.utils.translation import gettext_lazy as _

from league.core.forms.competitions import Naming
from league.core.labels import ENTRANTS, SPORTS, SYSTEMS
from league.core.models import Competition
from league.importing.rules.sheets import MAX_BYTES

NEW = "new"
AS_USUAL = ("", _("The usual, or what a JSON export says"))
MAX_PASTED_LENGTH = 500_000


class SheetField(forms.FileField):
    def validate(self, value: UploadedFile | None) -> None:
        super().validate(value)
        if value and (value.size or 0) > MAX_BYTES:
            limit = {"limit": MAX_BYTES // 1_000_000}
            raise forms.ValidationError(gettext("A file can be at most %(limit)s MB.") % limit)


class DestinationForm(Naming):
    into = forms.ChoiceField(label=_("Into"), initial=NEW)
    sport = forms.ChoiceField(
        label=_("What do you play?"),
        required=False,
        choices=[("", _("Go by the file")), *SPORTS.items()],
        help_text=_("It fills in how a match is scored. You can change all of that later."),
    )
    visibility = forms.ChoiceField(label=_("Who can see it"), choices=Competition.Visibility, widget=forms.RadioSelect)
    system = forms.ChoiceField(
        label=_("Rating system"),
        required=False,
        choices=[
            AS_USUAL,
            *((key, each.name) for key, each in SYSTEMS.items()),
            ("championship", _("None: a league, decided on points")),
            ("challenge", _("None: a challenge ladder, where winners take places")),
        ],
    )
    entrants = forms.ChoiceField(label=_("Who gets a rating"), required=False, choices=[AS_USUAL, *ENTRANTS.items()])

    fieldsets = [
        (None, {"fields": ["into"]}),
        (_("The new competition"), {"fields": ["name", "sport", "visibility"], "classes": [f"when--into--{NEW}"]}),
        (_("More options"), {"fields": ["system", "entrants", "slug"], "classes": ["collapse", f"when--into--{NEW}"]}),
    ]

    def __init__(self, competitions: QuerySet[Competition], *args: Any, **kwargs: Any) -> None:
        super().__init__(*args, **kwargs)
        self.competitions = {str(each.pk): each for each in competitions}
        self.fields["into"].choices = [(NEW, _("A new competition")), *self.competitions.items()]  # type: ignore[attr-defined]
        if not self.competitions:
            self.fields["into"].widget = forms.HiddenInput()
        self.competition = self.competitions.get(self.data.get("into", ""))
        self.fields["name"].required = self.fields["visibility"].required = self.competition is None

    def clean_slug(self) -> str:
        return self.competition.slug if self.competition else super().clean_slug()

    def options(self) -> dict[str, str]:
        names = () if self.competition else ("name", "sport", "visibility", "system", "entrants")
        return {name: self.cleaned_data[name] for name in names if self.cleaned_data[name]}


class UploadForm(DestinationForm):
    file = SheetField(
        label=_("File"),
        required=False,
        help_text=_("Your sheet as it is (CSV, xlsx, xls or ods), a chess PGN file, or a JSON export. Up to 200 MB."),
    )
    cells = forms.CharField(
        label=_("Or paste cells"),
        required=False,
        strip=False,  # The first cells may be empty.
        widget=forms.Textarea({"rows": 4, "wrap": "off", "spellcheck": "false"}),
        help_text=_("Select them in your spreadsheet, with their headings, and copy them."),
    )

    fieldsets = [(None, {"fields": ["file", "cells", "into"]}), *DestinationForm.fieldsets[1:]]

    def clean_cells(self) -> str:
        cells: str = self.cleaned_data["cells"] if self.cleaned_data["cells"].strip() else ""
        if len(cells) > MAX_PASTED_LENGTH:
            message = gettext("You can paste up to %(limit)s characters. Upload a larger sheet as a file.")
            raise forms.ValidationError(message % {"limit": f"{MAX_PASTED_LENGTH:,}"})
        if cells and self.cleaned_data.get("file"):
            raise forms.ValidationError(gettext("Choose a file or paste cells, but not both."))
        if not (cells or self.cleaned_data.get("file") or "file" in self.errors):
            self.add_error("file", gettext("Choose a file, or paste cells below."))
        return cells

    def sheet(self) -> tuple[str, bytes]:
        """Its name and its contents."""
        if file := self.cleaned_data["file"]:
            return file.name, file.read()
        return f"pasted-{timezone.localtime():%Y-%m-%d-%H%M%S}.tsv", self.cleaned_data["cells"].encode()


class CorrectedSheetForm(forms.Form):
    file = SheetField(label=_("File"))


class RatingSheetForm(forms.Form):
    file = SheetField(label=_("File"), help_text=_("CSV, xlsx, xls or ods, with the columns name and rating."))
