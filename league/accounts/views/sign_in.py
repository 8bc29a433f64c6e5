"""Where allauth meets this site: its adapters, and those of its pages that are served."""

import logging
from typing import Any, cast

from allauth.account import views
from allauth.account.adapter import DefaultAccountAdapter
from allauth.account.signals import user_logged_in, user_signed_up
from allauth.account.stages import LoginStage
from allauth.core.exceptions import ImmediateHttpResponse
from allauth.socialaccount import signals as social_signals
from allauth.socialaccount import views as social_views
from allauth.socialaccount.adapter import DefaultSocialAccountAdapter
from allauth.socialaccount.models import SocialAccount, SocialApp, SocialLogin
from allauth.socialaccount.providers.discord import views as discord
from allauth.socialaccount.providers.openid_connect import views as openid_connect
from django.conf import settings
from django.contrib import messages
from django.contrib.auth.models import User
from django.core.exceptions import ImproperlyConfigured
from django.dispatch import receiver
from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect
from django.urls import include, path, re_path, reverse
from django.utils.translation import gettext_lazy as _

from league.accounts.queries import accepted_invitation, pending_invitation
from league.accounts.services import forget_other_addresses, sign_up
from league.accounts.settings import DISCORD
from league.accounts.views.account import has_password
from league.accounts.views.invitations import landing_page
from league.accounts.views.providers import check_discovery, discord_callback, openid_connect_callback, with_provider
from league.core.queries.two_factor import is_held_back
from league.core.services.external_ids import link_discord, unlink_discord
from league.features import Hook
from ratings.errors import Refused

logger = logging.getLogger(__name__)


@Hook
def page_for_inactive(user: User) -> HttpResponse | None:
    """Where to send someone who has proved that an inactive account is theirs. Answer it in a `views` module."""


@Hook
def home_page_of(user: User) -> str | None:
    """Where someone lands after signing in, if they asked for no page. Answer it in a `views` module."""


class InactiveStage(LoginStage):  # type: ignore[misc]
    """The last stage. allauth would answer before the second step, so a password alone would open a ban's notices."""

    key = "inactive"

    def handle(self) -> tuple[HttpResponse | None, bool]:
        if self.login.user.is_active:
            return None, True
        return next(filter(None, page_for_inactive(self.login.user)), None) or redirect("account_inactive"), False


class AccountAdapter(DefaultAccountAdapter):  # type: ignore[misc]
    error_messages = DefaultAccountAdapter.error_messages | {
        "too_many_login_attempts": _("Too many wrong passwords. Try again in five minutes.")
    }

    def is_open_for_signup(self, request: HttpRequest) -> bool:
        return settings.OPEN_SIGN_UP or pending_invitation(request.session) is not None

    def get_client_ip(self, request: HttpRequest) -> str:
        try:
            return str(super().get_client_ip(request))
        except ImproperlyConfigured:
            logger.warning("X-Forwarded-For lists fewer proxies than TRUSTED_PROXIES, so it is ignored.")
            return str(request.META["REMOTE_ADDR"])

    def is_reauthentication_required(self, app: str) -> bool:
        return has_password(self.request)

    def get_login_stages(self) -> list[str]:
        own = {"allauth.mfa.stages.AuthenticateStage": "league.accounts.views.two_factor.SecondStep"}
        return [*(own.get(stage, stage) for stage in super().get_login_stages()), f"{__name__}.InactiveStage"]

    def pre_login(self, request: HttpRequest, user: User, **details: Any) -> None:
        """All that allauth does here is left to `InactiveStage`."""

    def save_user(self, request: HttpRequest, user: User, form: Any, commit: bool = True) -> User:
        """Every sign-up ends here, by password or not."""
        super().save_user(request, user, form, commit=False)
        try:
            sign_up(user, form.cleaned_data.get("player_name", ""), form.invitation)
        except Refused as refusal:
            messages.error(request, str(refusal))
            raise ImmediateHttpResponse(redirect("account_signup")) from None
        return user

    def get_login_redirect_url(self, request: HttpRequest) -> str:
        if is_held_back(request.user):
            return reverse("mfa_index")
        return next(filter(None, home_page_of(cast(User, request.user))), reverse("home"))

    def get_signup_redirect_url(self, request: HttpRequest) -> str:
        return landing_page(request, accepted_invitation(request.session, request.user))

    def get_password_change_redirect_url(self, request: HttpRequest) -> str:
        return reverse("account")


class SocialAccountAdapter(DefaultSocialAccountAdapter):  # type: ignore[misc]
    def list_apps(self, *args: Any, **kwargs: Any) -> list[SocialApp]:
        """List the providers.

        One set in the environment comes last, and replaces any of the same name from the admin.
        """
        apps = {app.provider_id or app.provider: app for app in super().list_apps(*args, **kwargs)}
        for app in apps.values():
            # Some issuers end in a slash, and allauth would add a second.
            if issuer := app.settings.get("server_url"):
                app.settings = app.settings | {"server_url": issuer.rstrip("/")}
        return list(apps.values())

    def get_requests_session(self) -> Any:
        session = super().get_requests_session()
        session.hooks["response"].append(check_discovery)
        return session

    def get_connect_redirect_url(self, request: HttpRequest, socialaccount: SocialAccount) -> str:
        return reverse("account")

    def on_authentication_error(self, request: HttpRequest, provider: Any, **details: Any) -> None:
        if exception := details.get("exception"):
            logger.warning("Signing in with %s failed: %r", provider.name, exception)


@receiver(user_signed_up)
def _signed_up(user: User, **kwargs: Any) -> None:
    forget_other_addresses(user)


@receiver(user_logged_in)
def _signed_in(user: User, **kwargs: Any) -> None:
    link_discord(user)


@receiver(social_signals.social_account_added)
def _connected(sociallogin: SocialLogin, **kwargs: Any) -> None:
    link_discord(sociallogin.user)


@receiver(social_signals.social_account_removed)
def _disconnected(socialaccount: SocialAccount, **kwargs: Any) -> None:
    if socialaccount.provider == DISCORD:
        unlink_discord(socialaccount.user, socialaccount.uid)


account_patterns = [
    path("login/", views.login, name="account_login"),
    path("logout/", views.logout, name="account_logout"),
    path("signup/", views.signup, name="account_signup"),
    path("inactive/", views.account_inactive, name="account_inactive"),
    path("reauthenticate/", views.reauthenticate, name="account_reauthenticate"),
    path("password/change/", views.password_change, name="account_change_password"),
    path("password/set/", views.password_set, name="account_set_password"),
    path("password/reset/", views.password_reset, name="account_reset_password"),
    path("password/reset/done/", views.password_reset_done, name="account_reset_password_done"),
    re_path(
        r"^password/reset/key/(?P<uidb36>[0-9a-z]+)-(?P<key>[-0-9a-z]+)/$",
        views.password_reset_from_key,
        name="account_reset_password_from_key",
    ),
    path("connections/", with_provider(social_views.connections), name="socialaccount_connections"),
    path("connections/signup/", social_views.signup, name="socialaccount_signup"),
    path("connections/cancelled/", social_views.login_cancelled, name="socialaccount_login_cancelled"),
    path("discord/login/", with_provider(discord.oauth2_login), name="discord_login"),
    path("discord/login/callback/", with_provider(discord_callback), name="discord_callback"),
    path("oidc/<slug:provider_id>/login/", with_provider(openid_connect.login), name="openid_connect_login"),
    path(
        "oidc/<slug:provider_id>/login/callback/",
        with_provider(openid_connect_callback),
        name="openid_connect_callback",
    ),
]

urlpatterns = [path("accounts/", include(account_patterns))]
