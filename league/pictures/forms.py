from typing import Any

from django import forms
from django.contrib.auth.models import User
from django.http import HttpRequest
from django.utils.functional import lazy
from django.utils.translation import gettext
from django.utils.translation import gettext_lazy as _

from league.core.models import Club, Player
from league.core.queries.club import Look
from league.pictures.rules import MOST_MEGABYTES
from league.pictures.services import remove_picture, set_picture
from ratings.errors import Refused

# Given this list, an iPhone converts its HEIC photos to JPEG.
CHOOSER = forms.FileInput({"accept": "image/jpeg,image/png,image/webp,image/gif"})
LIMITS = lazy(lambda: gettext("A JPEG, PNG, WebP or GIF of up to %(limit)s MB.") % {"limit": MOST_MEGABYTES}, str)()


class PictureForm(forms.Form):
    """Its button `remove` sends the token of the picture that the page showed."""

    picture = forms.FileField(
        label=_("New picture"), help_text=LIMITS, widget=CHOOSER, error_messages={"required": _("Choose a file first.")}
    )

    def __init__(self, request: HttpRequest, player: Player) -> None:
        data, files = (request.POST, request.FILES) if request.method == "POST" else (None, None)
        super().__init__(data, files, label_suffix="")
        self.player, self.removed = player, request.POST.get("remove")
        self.fields["picture"].required = not self.removed

    def save(self, actor: User) -> str | None:
        """Returns what to tell the user or, if the form has to be shown again, `None`."""
        if not self.is_valid():
            return None
        try:
            if self.removed:
                remove_picture(self.player, self.removed, actor)
                return gettext("The picture has been removed.")
            set_picture(self.player, self.cleaned_data["picture"], actor)
        except Refused as refusal:
            self.add_error("picture", str(refusal))
            return None
        return gettext("The picture has been saved.")


class ClubForm(forms.ModelForm):
    new_logo = forms.FileField(label=_("Logo"), required=False, help_text=LIMITS, widget=CHOOSER)
    removes_logo = forms.BooleanField(label=_("Remove the logo"), required=False)

    class Meta:
        model = Club
        fields = ["name", "colour"]
        widgets = {"colour": forms.TextInput({"type": "color"})}
        help_texts = {
            "name": _("It heads every page, and is the sender of the site’s emails."),
            "colour": _("Any colour will do. Text is made lighter or darker so that it can always be read."),
        }

    def __init__(self, club: Look, data: Any, files: Any) -> None:
        super().__init__(data, files, initial={"name": club.name, "colour": club.colour})
        if not club.logo_token:
            del self.fields["removes_logo"]

    def clean(self) -> None:
        if self.cleaned_data.get("new_logo") and self.cleaned_data.get("removes_logo"):
            self.add_error("removes_logo", _("Either choose a new logo or remove the old one, but not both."))
