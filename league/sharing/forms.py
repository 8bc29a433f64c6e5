import re
from typing import Any

from django import forms
from django.conf import settings
from django.db.models import QuerySet
from django.utils.translation import gettext
from django.utils.translation import gettext_lazy as _

from league.core.models import Competition
from league.core.queries.permissions import behind_link

MOST_IN_ROTATION = 12
MOST_OFFERED = 200
USUAL_ROWS, MOST_ROWS = 20, 200
VIEW_LINK = re.compile(r"\S*/view/([-\w]{1,40})/?(?:\?\S*)?", re.ASCII)

PARTS = {"table": _("Table"), "bracket": _("Bracket"), "fixtures": _("Fixtures"), "results": _("Latest results")}


def parts_of(competition: Competition) -> list[str]:
    """What can be embedded, the usual one first."""
    own: dict[str, list[str]] = {
        Competition.Mode.LEAGUE: ["table", "fixtures"],
        Competition.Mode.KNOCKOUT: ["bracket", "table", "fixtures"],
    }
    return [*own.get(competition.mode, ["table"]), "results"]


class EmbedForm(forms.Form):
    """The parameters of an embedded page."""

    show = forms.ChoiceField(label=_("Show"), required=False)
    rows = forms.IntegerField(label=_("Most rows"), min_value=1, max_value=MOST_ROWS, required=False)
    theme = forms.ChoiceField(
        label=_("Colours"),
        choices=[("", _("As the visitor's device")), ("light", _("Light")), ("dark", _("Dark"))],
        required=False,
    )
    lang = forms.ChoiceField(label=_("Language"), required=False)
    latest = forms.BooleanField(label=_("Move on to each new season"), required=False)

    def __init__(self, competition: Competition, data: Any) -> None:
        super().__init__(data, label_suffix="")
        self.fields["show"].choices = [(name, PARTS[name]) for name in parts_of(competition)]  # type: ignore[attr-defined]
        self.fields["lang"].choices = [("", _("The site's own")), *settings.LANGUAGES]  # type: ignore[attr-defined]
        self.fields["rows"].widget.attrs["placeholder"] = USUAL_ROWS


class RotationForm(forms.Form):
    show = forms.MultipleChoiceField(label=_("Competitions"), widget=forms.CheckboxSelectMultiple, required=False)
    link = forms.CharField(
        label=_("View links"),
        help_text=_("To show private competitions on a screen that is not signed in, paste a link on each line."),
        widget=forms.Textarea({"rows": 3, "spellcheck": "false"}),
        max_length=3_000,
        required=False,
    )

    def __init__(self, visible: QuerySet[Competition], data: Any, **options: Any) -> None:
        super().__init__(data, label_suffix="", **options)
        offered = visible.exclude(status=Competition.Status.DRAFT).order_by("-status", "-finished_at", "name")
        self.fields["show"].choices = list(offered.values_list("slug", "name")[:MOST_OFFERED])  # type: ignore[attr-defined]

    def clean_link(self) -> list[str]:
        links = self.cleaned_data["link"].split()
        self._require_few(len(links))
        tokens = []
        for link in links:
            found = VIEW_LINK.fullmatch(link)
            if not (found and behind_link(found[1]).exists()):
                message = gettext("“%(link)s” is not a view link of this site, or it has been replaced.")
                raise forms.ValidationError(message, params={"link": link})
            tokens.append(found[1])
        return tokens

    def clean(self) -> None:
        if not self.errors:
            count = len(self.cleaned_data["show"] + self.cleaned_data["link"])
            if not count:
                raise forms.ValidationError(gettext("Choose a competition, or paste a view link."))
            self._require_few(count)

    def _require_few(self, count: int) -> None:
        if count > MOST_IN_ROTATION:
            message = gettext("A screen can take turns between at most %(limit)s competitions.")
            raise forms.ValidationError(message, params={"limit": MOST_IN_ROTATION})
