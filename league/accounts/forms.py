"""The forms for accounts, invitations, tokens and ways to sign in. Most extend allauth's."""

import secrets
from typing import Any

from allauth.account import forms as allauth_forms
from allauth.core import context
from allauth.socialaccount import forms as social_forms
from allauth.socialaccount.adapter import get_adapter
from django import forms
from django.conf import settings
from django.contrib.auth.forms import UserCreationForm
from django.contrib.auth.models import User
from django.core.validators import URLValidator
from django.db.models import QuerySet
from django.http import HttpRequest
from django.utils.formats import date_format
from django.utils.timezone import localdate
from django.utils.translation import gettext as _
from django.utils.translation import gettext_lazy

from league.accounts.models import Invitation, SignInProvider
from league.accounts.queries import pending_invitation, would_see_nothing
from league.accounts.services import check_new_name, request_password_reset
from league.accounts.settings import DISCORD, OPENID_CONNECT
from league.core.forms.fields import PlayerField, refusal_as_error
from league.core.models import ApiToken, Player
from league.core.queries.organisers import known_players
from league.core.queries.permissions import managed_competitions
from league.core.rules.names import MAX_NAME_LENGTH
from league.core.services.api_tokens import keeping_tokens

EMAIL_HELP = gettext_lazy(
    "For results that you need to confirm, and in case you forget your password. Players never see it."
)
PASSWORD_HELP = gettext_lazy("At least 8 characters, and not a common one.")
MOST_LISTED = 100


class NewPlayerField(forms.CharField):
    def __init__(self, **kwargs: Any) -> None:
        super().__init__(label=gettext_lazy("Your name in the standings"), max_length=MAX_NAME_LENGTH, **kwargs)

    def clean(self, value: Any) -> str:
        name: str = super().clean(value)
        if name:
            with refusal_as_error():
                check_new_name(name)
        return name


class NewPlayerForm(forms.Form):
    player_name = NewPlayerField()


class EmailForm(forms.Form):
    email = forms.EmailField(label=gettext_lazy("Email"), max_length=254, required=False, help_text=EMAIL_HELP)

    def __init__(self, user: User, data: Any) -> None:
        super().__init__(data, initial={"email": user.email})


class NamesPlayer(forms.Form):
    """Asks for the name of a new player record, unless the visitor is invited to take over an existing one."""

    field_order = ["player_name"]

    def __init__(self, *args: Any, **kwargs: Any) -> None:
        super().__init__(*args, **kwargs)
        self.invitation = pending_invitation(context.request.session)
        self.fields["username"].help_text = gettext_lazy("What you sign in with.")
        self.fields["email"].help_text = EMAIL_HELP
        if self.invitation is None:
            self.fields["player_name"] = NewPlayerField()
        elif self.invitation.player is None:
            advice = gettext_lazy("Leave it empty if you will not play, or are on the roster already.")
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
        self.fields["login"].label = gettext_lazy("Username or email")


class TokensField(forms.ModelMultipleChoiceField):
    widget = forms.CheckboxSelectMultiple

    def label_from_instance(self, obj: Any) -> str:
        return _("%(name)s, made %(day)s") % {"name": obj, "day": date_format(localdate(obj.created_at))}


class KeepsTokens(forms.Form):
    """A new password revokes the account's tokens. Its owner is asked, so that no bot stops unannounced."""

    user: User | None

    def __init__(self, *args: Any, **kwargs: Any) -> None:
        super().__init__(*args, **kwargs)
        self.tokens = ApiToken.objects.filter(user=self.user or 0).order_by("pk")
        if self.tokens:
            self.fields["keep"] = TokensField(
                self.tokens,
                label=gettext_lazy("API tokens to keep"),
                help_text=gettext_lazy("The others are revoked, and any bot or script that uses one stops working."),
                required=False,
            )

    def save(self) -> None:
        with keeping_tokens(self.cleaned_data.get("keep", ())):
            super().save()  # type: ignore[misc]


class AsksForPassword(forms.Form):
    def __init__(self, *args: Any, **kwargs: Any) -> None:
        super().__init__(*args, **kwargs)
        self.fields["password1"].label, self.fields["password1"].help_text = gettext_lazy("New password"), PASSWORD_HELP
        self.fields["password2"].label = gettext_lazy("New password again")
        if "oldpassword" in self.fields:
            self.fields["oldpassword"].label = gettext_lazy("Current password")


class ChangePasswordForm(KeepsTokens, AsksForPassword, allauth_forms.ChangePasswordForm):  # type: ignore[misc]
    pass


class FirstPasswordForm(KeepsTokens, allauth_forms.SetPasswordForm):  # type: ignore[misc]
    pass


class NewPasswordForm(KeepsTokens, AsksForPassword, allauth_forms.ResetPasswordKeyForm):  # type: ignore[misc]
    pass


class ResetForm(forms.Form):
    email = forms.EmailField(label=gettext_lazy("Email"), max_length=254)

    def save(self, request: HttpRequest) -> None:
        request_password_reset(self.cleaned_data["email"])


class AccountChoices(forms.ModelMultipleChoiceField):
    widget = forms.CheckboxSelectMultiple

    def label_from_instance(self, obj: Any) -> str:
        names = {"name": obj, "account": obj.user, "voucher": obj.vouched_by}
        if obj.vouched_by_id == obj.user_id:
            return _("%(name)s: the account %(account)s, which chose that name itself") % names
        if obj.vouched_by:
            return _("%(name)s: the account %(account)s, according to %(voucher)s") % names
        return _("%(name)s: the account %(account)s") % names


class LettingInForm(forms.Form):
    def __init__(self, kept_out: QuerySet[Player], data: Any) -> None:
        super().__init__(data)
        listed = list(kept_out.order_by("key").values_list("pk", flat=True)[:MOST_LISTED])
        self.fields["players"] = AccountChoices(
            Player.objects.filter(pk__in=listed).select_related("user", "vouched_by").order_by("key"),
            label=_("Tick each account that is really that player's"),
            help_text=_("If an account is someone else's, a site administrator can take it off the player."),
            error_messages={"required": _("Tick at least one.")},
        )


class TokenForm(forms.ModelForm):
    key = forms.CharField(widget=forms.HiddenInput, initial=secrets.token_urlsafe)
    """By this a reload of the page that follows is known."""

    class Meta:
        model = ApiToken
        fields = ["name"]
        help_texts = {"name": gettext_lazy("Such as “Discord bot”, so that you know which one to revoke.")}


class FirstAdministratorForm(UserCreationForm):
    class Meta:
        model = User
        fields = ("username", "email")
        help_texts = {
            "username": gettext_lazy("Letters, digits and @ . + - _ with no spaces."),
            "email": gettext_lazy("Optional. For alerts, if this site is set up to send email."),
        }

    def __init__(self, *args: Any, **kwargs: Any) -> None:
        super().__init__(*args, label_suffix="", **kwargs)
        self.fields["password1"].help_text = gettext_lazy("At least 8 characters, and not a common password.")
        self.fields["password2"].label = gettext_lazy("Password again")
        self.fields["password2"].help_text = ""


class InvitationForm(forms.Form):
    purpose = forms.ChoiceField(
        label=gettext_lazy("Invite them to"),
        choices=Invitation.Purpose.choices,
        initial=Invitation.Purpose.CLAIM,
        widget=forms.RadioSelect,
    )

    def __init__(self, user: User, data: Any, initial: dict[str, Any]) -> None:
        super().__init__(data, initial=initial)
        self.fields["competition"] = forms.ModelChoiceField(
            managed_competitions(user).order_by("-pk"),
            label=gettext_lazy("Competition"),
            required=not user.is_superuser,
            empty_label=gettext_lazy("Choose…"),
            help_text=gettext_lazy("Whoever accepts will be able to see it, even if it is private."),
        )
        self.fields["player"] = PlayerField(
            known_players(user).filter(is_team=False),
            label=gettext_lazy("Player"),
            required=False,
            help_text=gettext_lazy("Only for an invitation to play: their name on the roster."),
        )
        if settings.EMAIL_URL:
            advice = gettext_lazy("Leave it empty to get a link that you can pass on yourself.")
            self.fields["email"] = forms.EmailField(
                label=gettext_lazy("Email"), max_length=254, required=False, help_text=advice
            )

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
            message = _("Choose where %(name)s is going to play. They cannot see a private competition otherwise.")
            self.add_error("competition", message % {"name": self.cleaned_data["player"]})


class ProviderForm(forms.ModelForm):
    provider = forms.ChoiceField(
        label=gettext_lazy("Kind"), choices=[(DISCORD, "Discord"), (OPENID_CONNECT, "OpenID Connect")]
    )
    name = forms.CharField(label=gettext_lazy("Name"), max_length=40, help_text=gettext_lazy("Shown on its button."))
    client_id = forms.CharField(label=gettext_lazy("Client id"), max_length=191)
    secret = forms.CharField(label=gettext_lazy("Client secret"), max_length=191, widget=forms.PasswordInput)
    provider_id = forms.SlugField(
        label=gettext_lazy("Short name"),
        max_length=50,
        required=False,
        help_text=gettext_lazy("Such as work. It cannot be changed later."),
    )
    issuer = forms.CharField(
        label=gettext_lazy("Issuer"),
        max_length=500,
        required=False,
        validators=[URLValidator(["https", "http"])],
        help_text=gettext_lazy("Its address, such as https://accounts.google.com."),
    )

    class Meta:
        model = SignInProvider
        fields = ["provider", "name", "client_id", "secret", "provider_id"]

    def __init__(self, *args: Any, **kwargs: Any) -> None:
        super().__init__(*args, **kwargs)
        self.fields["issuer"].initial = self.instance.settings.get("server_url")
        self.fields["provider"].help_text = _(
            "Its redirect address is %(site)s/accounts/discord/login/callback/ or "
            "%(site)s/accounts/oidc/SHORT-NAME/login/callback/."
        ) % {"site": settings.SITE_URL}
        if self.instance.pk:
            # These cannot change, because people's existing sign-ins are stored under them.
            self.fields["provider"].disabled = self.fields["provider_id"].disabled = True
            self.fields["secret"].required = False
            self.fields["secret"].help_text = gettext_lazy("Leave it empty to keep the one that is stored.")

    def clean_secret(self) -> str:
        return str(self.cleaned_data["secret"] or self.instance.secret)

    def clean(self) -> None:
        data = self.cleaned_data
        if self.errors:
            return
        if data["provider"] == DISCORD:
            data["provider_id"] = ""
        elif not (data["provider_id"] and data["issuer"]):
            raise forms.ValidationError(_("OpenID Connect needs a short name and an issuer."))
        else:
            self.instance.settings |= {"server_url": data["issuer"], "oauth_pkce_enabled": True}
        taken = {DISCORD, OPENID_CONNECT} if data["provider_id"] else set()
        taken |= {each.provider_id or each.provider for each in get_adapter().list_apps(None)}
        if not self.instance.pk and (data["provider_id"] or data["provider"]) in taken:
            raise forms.ValidationError(_("That way to sign in is set up already, or its short name is taken."))
