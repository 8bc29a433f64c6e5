"""A way to sign in, entered in the admin. allauth's own form would ask for JSON."""

from typing import Any

from allauth.socialaccount.adapter import get_adapter
from django import forms
from django.conf import settings
from django.core.validators import URLValidator
from django.utils.translation import gettext
from django.utils.translation import gettext_lazy as _

from league.account_settings import DISCORD, OPENID_CONNECT
from league.models import SignInProvider


class ProviderForm(forms.ModelForm):
    provider = forms.ChoiceField(label=_("Kind"), choices=[(DISCORD, "Discord"), (OPENID_CONNECT, "OpenID Connect")])
    name = forms.CharField(label=_("Name"), max_length=40, help_text=_("Shown on its button."))
    client_id = forms.CharField(label=_("Client id"), max_length=191)
    secret = forms.CharField(label=_("Client secret"), max_length=191, widget=forms.PasswordInput)
    provider_id = forms.SlugField(
        label=_("Short name"), max_length=50, required=False, help_text=_("Such as work. It cannot be changed later.")
    )
    issuer = forms.CharField(
        label=_("Issuer"),
        max_length=500,
        required=False,
        validators=[URLValidator(["https", "http"])],
        help_text=_("Its address, such as https://accounts.google.com."),
    )

    class Meta:
        model = SignInProvider
        fields = ["provider", "name", "client_id", "secret", "provider_id"]

    def __init__(self, *args: Any, **kwargs: Any) -> None:
        super().__init__(*args, **kwargs)
        self.fields["issuer"].initial = self.instance.settings.get("server_url")
        self.fields["provider"].help_text = gettext(
            "Its redirect address is %(site)s/accounts/discord/login/callback/ or "
            "%(site)s/accounts/oidc/SHORT-NAME/login/callback/."
        ) % {"site": settings.SITE_URL}
        if self.instance.pk:
            # People's sign-ins are filed under these.
            self.fields["provider"].disabled = self.fields["provider_id"].disabled = True
            self.fields["secret"].required = False
            self.fields["secret"].help_text = _("Leave it empty to keep the one that is stored.")

    def clean_secret(self) -> str:
        return str(self.cleaned_data["secret"] or self.instance.secret)

    def clean(self) -> None:
        data = self.cleaned_data
        if self.errors:
            return
        if data["provider"] == DISCORD:
            data["provider_id"] = ""
        elif not (data["provider_id"] and data["issuer"]):
            raise forms.ValidationError(gettext("OpenID Connect needs a short name and an issuer."))
        else:
            self.instance.settings |= {"server_url": data["issuer"], "oauth_pkce_enabled": True}
        taken = {DISCORD, OPENID_CONNECT} if data["provider_id"] else set()
        taken |= {each.provider_id or each.provider for each in get_adapter().list_apps(None)}
        if not self.instance.pk and (data["provider_id"] or data["provider"]) in taken:
            raise forms.ValidationError(gettext("That way to sign in is set up already, or its short name is taken."))
