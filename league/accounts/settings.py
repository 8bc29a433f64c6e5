"""The settings for accounts and webhooks. docs/accounts.md and docs/webhooks.md list the variables."""

from ipaddress import ip_network
from typing import Any

from django.core.exceptions import ImproperlyConfigured

from league.infra import environment

DISCORD = "discord"
OPENID_CONNECT = "openid_connect"


def _one_of(name: str, choices: list[str], default: str) -> str:
    given = environment.value(name, default).lower()
    if given not in choices:
        raise ImproperlyConfigured(f"{name} should be one of: {', '.join(choices)}.")
    return given


def _all_or_none(*names: str) -> list[str]:
    values = [environment.value(name) for name in names]
    if any(values) and not all(values):
        raise ImproperlyConfigured(f"Set all of {', '.join(names)}, or none of them.")
    return values if all(values) else []


def _providers() -> dict[str, Any]:
    providers: dict[str, Any] = {}
    if given := _all_or_none("DISCORD_CLIENT_ID", "DISCORD_CLIENT_SECRET"):
        providers[DISCORD] = {"APPS": [{"name": "Discord", "client_id": given[0], "secret": given[1]}]}
    if given := _all_or_none("OIDC_CLIENT_ID", "OIDC_CLIENT_SECRET", "OIDC_ISSUER"):
        issuer = environment.url("OIDC_ISSUER", ("https", "http"), "https://accounts.example.org")
        app = {
            "provider_id": "sso",
            "name": environment.value("OIDC_NAME", "single sign-on"),
            "client_id": given[0],
            "secret": given[1],
            "settings": {"server_url": issuer, "oauth_pkce_enabled": True},
        }
        providers[OPENID_CONNECT] = {"APPS": [app]}
    return providers


def _networks() -> list[Any]:
    try:
        return [ip_network(each) for each in environment.value("WEBHOOK_NETWORKS").replace(",", " ").split()]
    except ValueError:
        raise ImproperlyConfigured("WEBHOOK_NETWORKS should look like 192.168.1.0/24,10.0.0.5") from None


OPEN_SIGN_UP = _one_of("SIGN_UP", ["invitation", "open"], "invitation") == "open"
STAFF_TWO_FACTOR = _one_of("STAFF_TWO_FACTOR", ["optional", "required"], "optional") == "required"
WEBHOOK_NETWORKS = _networks()

# The server does not speak HTTPS itself, so a site that does has a proxy in front.
_usual_proxies = "1" if environment.site_url().startswith("https:") else "0"
ALLAUTH_TRUSTED_PROXY_COUNT = int(_one_of("TRUSTED_PROXIES", ["0", "1", "2", "3"], _usual_proxies))
# A whole office may share one address, so it is the limit for each account that stops guessing.
ACCOUNT_RATE_LIMITS = {
    "login": "300/m/ip",
    "login_failed": "100/5m/ip,10/5m/key",
    "signup": "60/m/ip",
    "reset_password": "60/h/ip,3/h/key",
}

AUTHENTICATION_BACKENDS = ["allauth.account.auth_backends.AuthenticationBackend"]
LOGIN_URL = "account_login"
LOGIN_REDIRECT_URL = "home"
PASSWORD_RESET_TIMEOUT = 24 * 60 * 60

ACCOUNT_ADAPTER = "league.accounts.views.sign_in.AccountAdapter"
ACCOUNT_EMAIL_VERIFICATION = "none"
ACCOUNT_FORMS = {
    "change_password": "league.accounts.forms.ChangePasswordForm",
    "login": "league.accounts.forms.SignInForm",
    "reset_password": "league.accounts.forms.ResetForm",
    "reset_password_from_key": "league.accounts.forms.NewPasswordForm",
    "set_password": "league.accounts.forms.FirstPasswordForm",
    "signup": "league.accounts.forms.SignUpForm",
}
ACCOUNT_LOGIN_METHODS = {"username", "email"}
ACCOUNT_LOGIN_ON_PASSWORD_RESET = True
ACCOUNT_REAUTHENTICATION_METHODS = {"password"}
ACCOUNT_SESSION_REMEMBER = True
ACCOUNT_SIGNUP_FIELDS = ["username*", "email", "password1*"]

MFA_ADAPTER = "league.accounts.views.two_factor.MFAAdapter"
# Addresses are optional here, and none is ever verified.
MFA_ALLOW_UNVERIFIED_EMAIL = True
MFA_FORMS = {
    "add_webauthn": "league.accounts.two_factor_forms.PasskeyForm",
    "authenticate": "league.accounts.two_factor_forms.CodeForm",
}
MFA_SUPPORTED_TYPES = ["totp", "webauthn", "recovery_codes"]
# A code is still good for half a minute after the app has moved on, for slow typists and slow clocks.
MFA_TOTP_TOLERANCE = 1

SOCIALACCOUNT_ADAPTER = "league.accounts.views.sign_in.SocialAccountAdapter"
# Newcomers choose their name in the standings.
SOCIALACCOUNT_AUTO_SIGNUP = False
SOCIALACCOUNT_FORMS = {"signup": "league.accounts.forms.SocialSignUpForm"}
SOCIALACCOUNT_PROVIDERS = _providers()
