"""Signing in through a mock of Discord and of an OpenID Connect provider."""

import json
import runpy
import time
from urllib.parse import parse_qs, urlsplit

import jwt
import pytest
from allauth.socialaccount.models import SocialAccount
from allauth.socialaccount.providers.discord.views import DiscordOAuth2Adapter
from django.contrib.auth.models import User

from league.accounts import settings as account_settings
from league.accounts.models import SignInProvider
from league.accounts.services import create_own_player
from league.core.admin.pages import page_url
from league.core.models import ExternalId
from league.merging.services.anonymity import anonymise_player
from tests.accounts.visitors import PASSWORD, Stranger, app_code, give_app, invite, link_in
from tests.support.factories import player
from tests.support.loopback import serving

PROFILE = {"id": "8035", "sub": "8035", "username": "ada", "email": "olive@example.com"}
PROFILE |= {"verified": True, "email_verified": True}
DISCORD, SSO = "/accounts/discord/login/", "/accounts/oidc/sso/login/"


@pytest.fixture
def issuer(db, monkeypatch):
    def answer(request):
        claims = {"iss": url, "aud": "client", "sub": "8035", "iat": int(time.time()), "exp": int(time.time()) + 600}
        endpoints = {f"{name}_endpoint": f"{url}/{name}" for name in ("authorization", "token", "userinfo")}
        bodies = {
            "/.well-known/openid-configuration": {"issuer": url, "jwks_uri": f"{url}/keys", **endpoints},
            "/token": {"access_token": "token", "id_token": jwt.encode(claims, "k" * 32)},
            "/userinfo": PROFILE,
        }
        found = request.path in bodies
        return (
            200 if found else 503,
            {"Content-Type": "application/json"},
            json.dumps(bodies.get(request.path)).encode(),
        )

    monkeypatch.setenv("no_proxy", "127.0.0.1")
    with serving(answer) as port:
        url = f"http://127.0.0.1:{port}"
        for name, path in {"authorize": "authorization", "access_token": "token", "profile": "userinfo"}.items():
            monkeypatch.setattr(DiscordOAuth2Adapter, f"{name}_url", f"{url}/{path}")
        yield url


@pytest.fixture
def configured(issuer, settings, monkeypatch):
    for name in ("DISCORD_CLIENT_ID", "DISCORD_CLIENT_SECRET", "OIDC_CLIENT_ID", "OIDC_CLIENT_SECRET"):
        monkeypatch.setenv(name, "client")
    monkeypatch.setenv("OIDC_ISSUER", issuer)
    settings.SOCIALACCOUNT_PROVIDERS = runpy.run_path(account_settings.__file__)["SOCIALACCOUNT_PROVIDERS"]


def go_through(visitor, url, reply="code=granted"):
    query = parse_qs(urlsplit(visitor.client.post(url).url).query)
    return visitor.visit(f"{urlsplit(query['redirect_uri'][0]).path}?{reply}&state={query['state'][0]}")


def test_a_provider_is_invisible_until_it_is_set_up(db):
    assert "Continue with" not in Stranger().visit("/accounts/login/").text
    assert {Stranger().visit(url + end).status for url in (DISCORD, SSO) for end in ("", "callback/")} == {404}


@pytest.mark.parametrize("url", [DISCORD, SSO])
def test_it_needs_an_invitation_too_and_a_matching_address_opens_no_account(configured, olive, hers, url):
    ada = Stranger()
    assert "need an invitation" in go_through(ada, url).text
    assert ada.user.is_anonymous

    ada.visit(link_in(invite(olive, hers, player="Ada").html))
    assert go_through(ada, f"{url}?next=/invitation/").press(username="ada", email="").url == "/competitions/hers/"
    assert [str(each) for each in player("Ada").external_ids.all()] == (["discord:8035"] if url == DISCORD else [])
    assert "signed in as ada" in go_through(Stranger(), url).text


def test_an_open_sign_up_gets_a_new_record_even_if_its_id_is_on_another(configured, settings):
    settings.OPEN_SIGN_UP = True
    ExternalId.objects.create(player=player("Ada"), provider="discord", uid="8035")
    visitor = Stranger()
    form = go_through(visitor, DISCORD)
    assert "That name is taken" in form.press(player_name="Ada").text
    form.press(player_name="Ada L")
    assert visitor.user.player.name == "Ada L"
    assert ExternalId.objects.get().player == player("Ada")


def test_connecting_discord_links_the_id_and_disconnecting_takes_it_away(configured, olive):
    create_own_player(olive.user, "Olive")
    visitor = Stranger()
    visitor.sign_in("olive", PASSWORD)
    assert "Discord: 8035" in go_through(visitor, f"{DISCORD}?process=connect").press(password=PASSWORD).text
    connections = visitor.visit("/accounts/connections/")
    assert "Disconnect" in connections.text
    connections.press("account", button_value=SocialAccount.objects.get().pk)
    assert not ExternalId.objects.exists()


def test_someone_without_a_password_can_still_manage_their_account(configured, settings):
    settings.OPEN_SIGN_UP = True
    ada = Stranger()
    go_through(ada, DISCORD).press(player_name="Ada")
    assert "ada@example.com" in ada.visit("/accounts/email/").press(email="ada@example.com").text
    only = SocialAccount.objects.get()
    assert "no password" in ada.visit("/accounts/connections/").press("account", button_value=only.pk).text
    assert "has been connected" in go_through(ada, f"{SSO}?process=connect").text
    ada.visit("/accounts/password/set/").press(password1=PASSWORD, password2=PASSWORD)
    assert "signed in as ada" in Stranger().sign_in("ada").text
    assert "signed out" in ada.visit("/accounts/logout/").press().text


def test_anonymising_erases_external_ids_and_invitations(olive, hers):
    ExternalId.objects.create(player=player("Ada"), provider="discord", uid="8035")
    link = link_in(invite(olive, hers, player="Ada").html)
    anonymise_player(player("Ada"), None)
    assert not ExternalId.objects.exists()
    assert Stranger().visit(link).status == 404


def test_a_refusal_or_a_forged_reply_signs_nobody_in(configured, settings):
    settings.OPEN_SIGN_UP = True
    assert "cancelled" in go_through(Stranger(), DISCORD, "error=access_denied").text
    assert "did not work" in Stranger().visit(f"{SSO}callback/?code=granted&state=forged").text
    assert not User.objects.exists()


def test_an_administrator_sets_one_up_and_its_secret_is_never_shown(admin, issuer):
    fields = {"provider": "openid_connect", "name": "Work", "client_id": "client", "secret": "hush-hush"}
    form = admin.visit(page_url(SignInProvider, "add"))
    assert "needs a short name" in form.press(**fields).text
    form.press(**fields, provider_id="sso", issuer=issuer)
    assert "set up already" in form.press(**fields, provider_id="sso", issuer=issuer).text
    assert "Continue with Work" in Stranger().visit("/accounts/login/").text
    assert "need an invitation" in go_through(Stranger(), SSO).text

    form = admin.visit(page_url(SignInProvider.objects.get()))
    assert "hush-hush" not in form.html
    form.press(issuer=f"{issuer}/down")
    assert SignInProvider.objects.get().secret == "hush-hush"
    assert "did not work" in Stranger().client.post(SSO).text


def test_external_ids_are_edited_by_site_administrators(admin, olive, hers):
    form = admin.visit(page_url(ExternalId, "add"))
    form.press(player=player("Ada").pk, provider="Steam", uid="77")
    assert "already belongs to Ada" in form.press(player=player("Bob").pk, provider="STEAM", uid="77").text
    assert "steam:77" in admin.visit(page_url(player("Ada"))).text
    assert olive.visit(page_url(ExternalId, "add")).status == 403


@pytest.mark.parametrize("document", [{}, [], {"issuer": "http://127.0.0.1", "authorization_endpoint": None}])
def test_a_provider_that_describes_itself_badly_gets_an_apology(configured, settings, document, caplog):
    with serving(lambda request: (200, {}, json.dumps(document).encode())) as port:
        [app] = settings.SOCIALACCOUNT_PROVIDERS["openid_connect"]["APPS"]
        app["settings"]["server_url"] = f"http://127.0.0.1:{port}"
        assert Stranger().client.post(SSO).status_code == 502
    assert "gives no" in caplog.text


@pytest.mark.parametrize(("url", "provider"), [(DISCORD, "discord"), (SSO, "sso")])
def test_a_provider_is_no_way_round_the_second_step(configured, olive, url, provider):
    SocialAccount.objects.create(user=olive.user, provider=provider, uid="8035")
    give_app(olive.user)
    visitor = Stranger()
    asked = go_through(visitor, url)
    assert visitor.user.is_anonymous
    asked.press(code=app_code())
    assert visitor.user == olive.user
