"""allauth's forms, in this site's words and with its additions."""

from typing import Any

from allauth.account import forms as allauth_forms
from allauth.core import context
from allauth.socialaccount import forms as social_forms
from django import forms
from django.contrib.auth.models import User
from django.http import HttpRequest
from django.utils.formats import date_format
from django.utils.timezone import localdate
from django.utils.translation import gettext
from django.utils.translation import gettext_lazy as _

from league.forms.fields import refusal_as_error
from league.models import ApiToken
from league.queries.invitations import pending_invitation
from league.rules.names import MAX_NAME_LENGTH
from league.services.account_mail import request_password_reset
from league.services.accounts import check_new_name
from league.services.api_tokens import keeping_tokens

EMAIL_HELP = _("For results that you need to confirm, and in case you forget your password. Players never see it.")
PASSWORD_HELP = _("At least 8 characters, and not a common one.")


class NewPlayerField(forms.CharField):
    def __init__(self, **kwargs: Any) -> None:
        super().__init__(label=_("Your name in the standings"), max_length=MAX_NAME_LENGTH, **kwargs)

    def clean(self, value: Any) -> str:
        name: str = super().clean(value)
        if name:
            with refusal_as_error():
                check_new_name(name)
        return name


class NewPlayerForm(forms.Form):
    player_name = NewPlayerField()


class EmailForm(forms.Form):
    email = forms.EmailField(label=_("Email"), max_length=254, required=False, help_text=EMAIL_HELP)

    def __init__(self, user: User, data: Any) -> None:
        super().__init__(data, initial={"email": user.email})


class NamesPlayer(forms.Form):
    """Asks for the name of a new player record, unless the visitor is invited to take over an existing one."""

    field_order = ["player_name"]

    def __init__(self, *args: Any, **kwargs: Any) -> None:
        super().__init__(*args, **kwargs)
        self.invitation = pending_invitation(context.request.session)
        self.fields["username"].help_text = _("What you sign in with.")
        self.fields["email"].help_text = EMAIL_HELP
        if self.invitation is None:
            self.fields["player_name"] = NewPlayerField()
        elif self.invitation.player is None:
            advice = _("Leave it empty if you will not play, or are on the roster already.")
            self.fields["player_name"] = NewPlayerField(required=False, help_text=advice)
        self.order_fields(self.field_order)


class SignUpForm(NamesPlayer, allauth_forms.SignupForm):  # type: ignore[misc]
    def __init__(self, *args: Any, **kwargs: Any) -> None:
        super().__init__(*args, **kwargs)
        self.fields["password1"].help_text = PASSWORD_HELP
        if self.invitation:
            self.fields["email"].initial = self.invitation.email


class SocialSignUpForm(NamesPlayer, social_forms.SignupForm):  # type: ignore[misc]
    pass


class SignInForm(allauth_forms.LoginForm):  # type: ignore[misc]
    def __init__(self, *args: Any, **kwargs: Any) -> None:
        super().__init__(*args, **kwargs)
        self.fields["login"].label = _("Username or email")


class TokensField(forms.ModelMultipleChoiceField):
    widget = forms.CheckboxSelectMultiple

    def label_from_instance(self, obj: Any) -> str:
        return gettext("%(name)s, made %(day)s") % {"name": obj, "day": date_format(localdate(obj.created_at))}


class KeepsTokens(forms.Form):
    """A new password revokes the account's tokens. Its owner is asked, so that no bot stops unannounced."""

    user: User | None

    def __init__(self, *args: Any, **kwargs: Any) -> None:
        super().__init__(*args, **kwargs)
        self.tokens = ApiToken.objects.filter(user=self.user or 0).order_by("pk")
        if self.tokens:
            self.fields["keep"] = TokensField(
                self.tokens,
                label=_("API tokens to keep"),
                help_text=_("The others are revoked, and any bot or script that uses one stops working."),
                required=False,
            )

    def save(self) -> None:
        with keeping_tokens(self.cleaned_data.get("keep", ())):
            super().save()  # type: ignore[misc]


class AsksForPassword(forms.Form):
    def __init__(self, *args: Any, **kwargs: Any) -> None:
        super().__init__(*args, **kwargs)
        self.fields["password1"].label, self.fields["password1"].help_text = _("New password"), PASSWORD_HELP
        self.fields["password2"].label = _("New password again")
        if "oldpassword" in self.fields:
            self.fields["oldpassword"].label = _("Current password")


class ChangePasswordForm(KeepsTokens, AsksForPassword, allauth_forms.ChangePasswordForm):  # type: ignore[misc]
    pass


class FirstPasswordForm(KeepsTokens, allauth_forms.SetPasswordForm):  # type: ignore[misc]
    pass


class NewPasswordForm(KeepsTokens, AsksForPassword, allauth_forms.ResetPasswordKeyForm):  # type: ignore[misc]
    pass


class ResetForm(forms.Form):
    email = forms.EmailField(label=_("Email"), max_length=254)

    def save(self, request: HttpRequest) -> None:
        request_password_reset(self.cleaned_data["email"])
