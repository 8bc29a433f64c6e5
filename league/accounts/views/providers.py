"""Signing in through Discord or OpenID Connect, with checks on the provider's replies that allauth omits."""

import logging
from collections.abc import Iterator
from contextlib import contextmanager
from functools import wraps
from typing import Any

from allauth.socialaccount.models import SocialApp
from allauth.socialaccount.providers.base import ProviderException
from allauth.socialaccount.providers.discord.views import DiscordOAuth2Adapter
from allauth.socialaccount.providers.oauth2.client import OAuth2Error
from allauth.socialaccount.providers.oauth2.views import OAuth2CallbackView
from allauth.socialaccount.providers.openid_connect.views import OpenIDConnectOAuth2Adapter
from django.http import Http404, HttpRequest, HttpResponse
from django.shortcuts import render

from league.core.views.access import View

logger = logging.getLogger(__name__)

DISCOVERED = ("issuer", "authorization_endpoint", "token_endpoint", "userinfo_endpoint", "jwks_uri")


class WaryOfReplies:
    """Checks a provider's replies. allauth does not, so an error page or empty profile would cause a server error."""

    def get_access_token_data(self, *args: Any, **kwargs: Any) -> Any:
        with _as_providers_fault():
            return super().get_access_token_data(*args, **kwargs)  # type: ignore[misc]

    def complete_login(self, *args: Any, **kwargs: Any) -> Any:
        with _as_providers_fault():
            return super().complete_login(*args, **kwargs)  # type: ignore[misc]


@contextmanager
def _as_providers_fault() -> Iterator[None]:
    try:
        yield
    except (AttributeError, LookupError, TypeError, ValueError) as error:
        raise ProviderException(f"Its reply could not be read: {error!r}") from error


class Discord(WaryOfReplies, DiscordOAuth2Adapter):  # type: ignore[misc]
    pass


class OpenIDConnect(WaryOfReplies, OpenIDConnectOAuth2Adapter):  # type: ignore[misc]
    def get_access_token_data(self, request: HttpRequest, app: SocialApp, client: Any, **kwargs: Any) -> Any:
        """Try the secret in a header and in the body. A provider may list both ways, but allow a client only one."""
        methods = self.openid_config.get("token_endpoint_auth_methods_supported") or ()
        client.basic_auth = "client_secret_post" not in methods
        try:
            return super().get_access_token_data(request, app, client, **kwargs)
        except OAuth2Error as error:
            if "invalid_client" not in str(error):
                raise
        client.basic_auth = not client.basic_auth
        return super().get_access_token_data(request, app, client, **kwargs)


discord_callback = OAuth2CallbackView.adapter_view(Discord)


def openid_connect_callback(request: HttpRequest, provider_id: str) -> Any:
    return OAuth2CallbackView.adapter_view(OpenIDConnect(request, provider_id))(request)


def check_discovery(response: Any, **options: Any) -> None:
    """Check that an OpenID Connect provider's discovery document is complete, which allauth assumes."""
    if response.status_code == 200 and response.url.endswith("/openid-configuration"):
        document = response.json()
        for name in DISCOVERED:
            if not (isinstance(document, dict) and str(document.get(name)).startswith(("https://", "http://"))):
                raise OSError(f"{response.url} gives no {name}.")


def with_provider(view: View) -> View:
    """Handle a provider that is not set up or cannot be reached, which allauth would let become a server error."""

    @wraps(view)
    def guarded(request: HttpRequest, **kwargs: Any) -> HttpResponse:
        try:
            return view(request, **kwargs)
        except SocialApp.DoesNotExist:
            raise Http404 from None
        except OSError as error:
            logger.warning("A sign-in provider does not answer: %r", error)
            return render(request, "socialaccount/authentication_error.html", status=502)

    return guarded
