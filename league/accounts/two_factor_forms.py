"""allauth's forms for two-factor sign-in. They import fido2, so this module is loaded only when one is shown."""

from typing import Any

from allauth.core import context
from allauth.mfa.base.forms import AuthenticateForm
from allauth.mfa.totp.forms import ActivateTOTPForm
from allauth.mfa.totp.internal.auth import SECRET_SESSION_KEY
from allauth.mfa.webauthn.forms import AddWebAuthnForm
from django import forms
from django.utils.translation import gettext as _
from django.utils.translation import gettext_lazy

from league.core.forms.fields import refusal_as_error
from league.core.queries.two_factor import factors_of
from league.infra.rate_limits import Limit

# allauth allows ten wrong codes in five minutes. Kept up for a few months, that would find a right one.
CODES = Limit("sign-in codes", 100, 24 * 60 * 60)
MOST_FACTORS = 20


def _code_field(label: Any, help_text: Any = "") -> forms.CharField:
    widget = forms.TextInput({"autocomplete": "one-time-code", "inputmode": "numeric"})
    return forms.CharField(label=label, help_text=help_text, max_length=20, widget=widget)


class CodeForm(AuthenticateForm):  # type: ignore[misc]
    code = _code_field(
        gettext_lazy("Code"), gettext_lazy("From your authenticator app, or one of your recovery codes.")
    )

    def clean_code(self) -> str:
        try:
            with refusal_as_error():
                # Counted against the oldest factor, so that a reset starts afresh.
                CODES.spend(factors_of(self.user).values_list("pk", flat=True).first())
            return str(super().clean_code())
        except forms.ValidationError as error:
            if error.code == "too_many_login_attempts":
                raise forms.ValidationError(_("Too many wrong codes. Try again in five minutes.")) from None
            raise


class AppForm(ActivateTOTPForm):  # type: ignore[misc]
    code = _code_field(gettext_lazy("The code that the app shows"))

    def __init__(self, *args: Any, **kwargs: Any) -> None:
        """Keep the key that was shown before, since a phone may reload the page on coming back from the app."""
        shown = context.request.session.get(SECRET_SESSION_KEY)
        super().__init__(*args, **kwargs)
        if shown:
            self.secret = context.request.session[SECRET_SESSION_KEY] = shown


class PasskeyForm(AddWebAuthnForm):  # type: ignore[misc]
    name = forms.CharField(
        label=gettext_lazy("Name"),
        help_text=gettext_lazy("Such as “Phone”, so that you know which one to remove."),
        max_length=60,
        required=False,
    )

    def clean(self) -> Any:
        if factors_of(self.user).count() >= MOST_FACTORS:
            raise forms.ValidationError(_("You have too many passkeys. Remove one first."), "too_many")
        return super().clean()
