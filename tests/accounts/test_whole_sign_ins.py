"""From the button to the session, against a provider that checks what a real one checks."""

import base64
import hashlib
import json
import time
from urllib.parse import parse_qsl, urlencode, urlsplit

import httpx
import jwt
import pytest
from allauth.socialaccount.providers.discord.views import DiscordOAuth2Adapter

from league.accounts.models import SignInProvider
from league.core.admin.pages import page_url
from tests.accounts.visitors import Stranger
from tests.support.loopback import serving

JSON = {"Content-Type": "application/json"}
BASIC, POST = "client_secret_basic", "client_secret_post"
DISCORD, SSO = "/accounts/discord/login/", "/accounts/oidc/work/login/"
PROFILE = {"id": "8035", "sub": "8035", "username": "ada", "email": "ada@example.com", "verified": True}


class Provider:
    listed, takes, replies = [POST], POST, {}

    def __call__(self, request):
        address = urlsplit(request.path)
        name = {"/.well-known/openid-configuration": "describe"}.get(address.path, address.path[1:])
        if name in self.replies or not hasattr(self, name):
            return self.replies.get(name, (404, {}, b""))
        sent = dict(parse_qsl(address.query or request.body.decode()))
        status, body, *headers = getattr(self, name)(sent, request.headers.get("Authorization"))
        return status, JSON | dict(headers), json.dumps(body).encode()

    def describe(self, sent, authorization):
        endpoints = {f"{name}_endpoint": f"{self.issuer}{name}" for name in ("authorization", "token", "userinfo")}
        methods = {"token_endpoint_auth_methods_supported": self.listed} if self.listed else {}
        return 200, {"issuer": self.issuer, "jwks_uri": f"{self.issuer}keys", **endpoints, **methods}

    def authorization(self, sent, authorization):
        self.asked = sent
        return 302, None, ("Location", f"{sent['redirect_uri']}?{urlencode({'code': 'once', 'state': sent['state']})}")

    def token(self, sent, authorization):
        by_header = authorization == "Basic " + base64.b64encode(b"client:hush").decode()
        if not (by_header if self.takes == BASIC else sent.get("client_secret") == "hush"):
            return 401, {"error": "invalid_client"}
        proof = base64.urlsafe_b64encode(hashlib.sha256(sent.get("code_verifier", "").encode()).digest())
        is_proven = self.asked.get("code_challenge") in (None, proof.decode().rstrip("="))
        if not is_proven or (sent["code"], sent["redirect_uri"]) != ("once", self.asked["redirect_uri"]):
            return 400, {"error": "invalid_grant"}
        claims = {"iss": self.issuer, "aud": "client", "sub": "8035", "iat": int(time.time()), "exp": time.time() + 600}
        return 200, {"access_token": "granted", "id_token": jwt.encode(claims, "k" * 32)}

    def userinfo(self, sent, authorization):
        return (200, PROFILE) if authorization == "Bearer granted" else (401, {})


@pytest.fixture
def provider(admin, settings, monkeypatch):
    """Its issuer ends in a slash, as Auth0's and Authentik's do."""
    settings.OPEN_SIGN_UP = True
    monkeypatch.setenv("no_proxy", "127.0.0.1")
    with serving(provider := Provider()) as port:
        provider.issuer = f"http://127.0.0.1:{port}/"
        for name, path in {"authorize": "authorization", "access_token": "token", "profile": "userinfo"}.items():
            monkeypatch.setattr(DiscordOAuth2Adapter, f"{name}_url", provider.issuer + path)
        for kind in ("openid_connect", "discord"):
            admin.visit(page_url(SignInProvider, "add")).press(
                provider=kind, name=kind, client_id="client", secret="hush", provider_id="work", issuer=provider.issuer
            )
        yield provider


def go_through(visitor, url):
    back = urlsplit(httpx.get(visitor.client.post(url).url, trust_env=False).headers["Location"])
    return visitor.visit(f"{back.path}?{back.query}")


@pytest.mark.parametrize(
    ("url", "listed", "takes"),
    [
        (DISCORD, None, POST),
        (SSO, None, BASIC),
        (SSO, None, POST),
        (SSO, [BASIC], BASIC),
        (SSO, [BASIC, POST], BASIC),
        (SSO, [BASIC, POST], POST),
    ],
)
def test_a_newcomer_signs_up_and_comes_back(provider, url, listed, takes):
    provider.listed, provider.takes = listed, takes
    go_through(Stranger(), url).press(player_name="Ada", username="ada")
    returning = Stranger()
    go_through(returning, url)
    assert returning.user.player.name == "Ada"


@pytest.mark.parametrize("url", [DISCORD, SSO])
@pytest.mark.parametrize("endpoint", ["token", "userinfo"])
@pytest.mark.parametrize(
    "reply", [(200, {}, b"<html>"), (502, {}, b"Bad gateway"), (200, JSON, b"[1]"), (401, JSON, b'{"code": 0}')]
)
def test_a_reply_that_cannot_be_read_gets_an_apology(provider, url, endpoint, reply):
    provider.replies, visitor = {endpoint: reply}, Stranger()
    assert "did not work" in go_through(visitor, url).text
    assert visitor.user.is_anonymous


def test_an_address_from_the_provider_that_was_not_kept_does_not_sign_in(provider):
    go_through(ada := Stranger(), SSO).press(player_name="Ada", username="ada", email="home@example.com")
    assert list(ada.user.emailaddress_set.values_list("email", flat=True)) == ["home@example.com"]
