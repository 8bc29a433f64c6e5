from typing import Any

from django import forms
from django.conf import settings
from django.contrib.auth.models import User
from django.utils.translation import gettext
from django.utils.translation import gettext_lazy as _

from league.forms.fields import PlayerField
from league.models import Invitation
from league.queries.access import managed_competitions
from league.queries.invitations import would_see_nothing
from league.queries.organising import known_players


class InvitationForm(forms.Form):
    purpose = forms.ChoiceField(
        label=_("Invite them to"),
        choices=Invitation.Purpose.choices,
        initial=Invitation.Purpose.CLAIM,
        widget=forms.RadioSelect,
    )

    def __init__(self, user: User, data: Any, initial: dict[str, Any]) -> None:
        super().__init__(data, initial=initial)
        self.fields["competition"] = forms.ModelChoiceField(
            managed_competitions(user).order_by("-pk"),
            label=_("Competition"),
            required=not user.is_superuser,
            empty_label=_("Choose…"),
            help_text=_("Whoever accepts will be able to see it, even if it is private."),
        )
        self.fields["player"] = PlayerField(
            known_players(user).filter(is_team=False),
            label=_("Player"),
            required=False,
            help_text=_("Only for an invitation to play: their name on the roster."),
        )
        if settings.EMAIL_URL:
            advice = _("Leave it empty to get a link that you can pass on yourself.")
            self.fields["email"] = forms.EmailField(label=_("Email"), max_length=254, required=False, help_text=advice)

    def clean(self) -> None:
        purpose = self.cleaned_data.get("purpose")
        needed = "player" if purpose == Invitation.Purpose.CLAIM else "competition"
        if needed not in self.errors and not self.cleaned_data[needed]:
            self.add_error(needed, self.fields[needed].error_messages["required"])
        if purpose != Invitation.Purpose.CLAIM:
            self.cleaned_data["player"] = None
        elif (
            not self.errors and not self.cleaned_data["competition"] and would_see_nothing(self.cleaned_data["player"])
        ):
            message = gettext(
                "Choose where %(name)s is going to play. They cannot see a private competition otherwise."
            )
            self.add_error("competition", message % {"name": self.cleaned_data["player"]})
