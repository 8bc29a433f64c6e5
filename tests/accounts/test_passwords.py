import runpy

import pytest
from django.contrib.auth.models import User
from django.core.exceptions import ImproperlyConfigured

from league.accounts import settings as account_settings
from league.accounts.services import reset_link
from league.core.admin.pages import page_url
from league.core.models import Player
from league.core.queries.permissions import holder_of
from league.core.services.api_tokens import create_token
from tests.accounts.visitors import PASSWORD, Stranger, link_in, send_owed_mail
from tests.support.factories import player

NEW = {"password1": "a brand new phrase", "password2": "a brand new phrase"}


def test_sign_up_is_closed_until_the_site_opens_it(db, settings):
    cy = Stranger()
    assert "need an invitation" in cy.sign_up("cy", player_name="Cy").text
    assert not User.objects.exists()
    settings.OPEN_SIGN_UP = True
    cy.sign_up("cy", player_name="Cy")
    assert cy.user.player.name == "Cy"


@pytest.mark.parametrize("name", [" ADA ", "Countess", "", "A+B", "\0", "x" * 101])
def test_an_open_sign_up_needs_a_name_of_its_own(db, settings, name):
    settings.OPEN_SIGN_UP = True
    Player.objects.create(name="Countess", key="countess", alias_of=player("Ada"))
    assert "errorlist" in Stranger().sign_up("mallory", player_name=name).html
    assert not User.objects.exists()


def test_an_account_without_a_player_can_start_one_but_not_take_one(olive, hers):
    assert "That name is taken" in olive.visit("/accounts/").press(player_name="Ada").text
    assert "You are on the roster" in olive.visit("/accounts/").press(player_name="Olive").text
    assert "already" in olive.visit("/accounts/").press(player_name="Olive again").text


def test_the_admin_takes_no_password_of_its_own(owner):
    visitor = Stranger()
    visitor.client.post("/admin/login/", {"username": "owner", "password": PASSWORD})
    assert visitor.user.is_anonymous
    assert visitor.visit("/admin/league/player/").press(login="owner", password=PASSWORD).url == "/admin/league/player/"
    assert visitor.visit("/admin/password_change/").url == "/accounts/password/change/"


def test_ten_wrong_passwords_lock_that_account_but_not_the_rest_of_the_office(owner, olive):
    for number in range(10):
        Stranger(REMOTE_ADDR=f"192.0.2.{number % 2}").sign_in("OWNER", "wrong")
    assert "Too many wrong passwords" in Stranger(REMOTE_ADDR="192.0.2.9").sign_in("owner").text
    assert "signed in as olive" in Stranger(REMOTE_ADDR="192.0.2.1").sign_in("olive@example.com").text


@pytest.mark.parametrize(("proxies", "neighbour_status"), [(0, 429), (1, 200), (3, 429)])
def test_only_what_the_sites_own_proxy_adds_is_believed(db, settings, proxies, neighbour_status):
    settings.ALLAUTH_TRUSTED_PROXY_COUNT = proxies
    settings.ACCOUNT_RATE_LIMITS = {"login": "1/m/ip"}
    forwarded = ["198.51.100.1, 192.0.2.1", "198.51.100.2, 192.0.2.1", "192.0.2.2"]
    statuses = [Stranger(HTTP_X_FORWARDED_FOR=each).sign_in("x").status for each in forwarded]
    assert statuses == [200, 429, neighbour_status]


def test_changing_a_password_needs_the_old_one(olive):
    form = olive.visit("/accounts/password/change/")
    assert "errorlist" in form.press(oldpassword="wrong", **NEW).html
    assert form.press(oldpassword=PASSWORD, **NEW).url == "/accounts/"


@pytest.mark.parametrize("is_reset", [False, True])
def test_a_new_password_revokes_every_token_that_its_owner_does_not_keep(olive, owner, is_reset):
    bot, planted, others = (create_token(user, "Score bot", None) for user in (olive.user, olive.user, owner))
    form = olive.visit(link_in(reset_link(olive.user)) if is_reset else "/accounts/password/change/")
    assert form.text.count("Score bot") == 2
    form.press(oldpassword=PASSWORD, keep=olive.user.api_tokens.earliest("pk").pk, **NEW)
    assert [holder_of(each) for each in (bot, planted, others)] == [olive.user, None, owner]


def test_without_email_an_administrator_hands_out_a_link_that_works_once(admin, olive, hers):
    visitor = Stranger()
    assert "Ask a site administrator" in visitor.visit("/accounts/password/reset/").text
    assert olive.client.post(page_url(admin.user, "reset_link")).status_code == 403
    link = link_in(admin.visit(page_url(olive.user, "reset_link")).press().html)
    visitor.visit(link).press(**NEW)
    assert visitor.user == olive.user
    assert "used already" in Stranger().visit(link).text
    assert olive.visit("/accounts/").url.startswith("/accounts/login/")


def test_a_reset_by_email_looks_the_same_for_an_unknown_address(olive, with_email, mailoutbox):
    form = Stranger().visit("/accounts/password/reset/")
    assert form.press(email="Olive@example.com").text == form.press(email="nobody@example.com").text
    send_owed_mail()
    [mail] = mailoutbox
    assert "signed in as olive" in Stranger().visit(link_in(mail.body)).press(**NEW).text


def test_changing_the_address_needs_the_password_and_retires_the_old_one(olive, owner, with_email, mailoutbox):
    form = olive.visit("/accounts/email/").press(password=PASSWORD)
    assert "Another account" in form.press(email="owner@example.com").text
    assert "new@example.com" in form.press(email="new@example.com").text
    Stranger().visit("/accounts/password/reset/").press(email="olive@example.com")
    send_owed_mail()
    assert mailoutbox == []


@pytest.mark.parametrize("value", ["%00", "z" * 30, "²"])
def test_nonsense_in_an_address_is_never_a_server_error(admin, value):
    urls = ["/invitation/{}/", "/accounts/password/reset/key/{0}-{0}/", "/accounts/oidc/{}/login/"]
    urls += ["/accounts/login/?next={}", "/admin/login/?next={}", "/admin/league/invitation/add/?competition={}"]
    assert {each.visit(url.format(value)).status for url in urls for each in (admin, Stranger())} <= {200, 404}


@pytest.mark.parametrize("name", ["SIGN_UP", "TRUSTED_PROXIES", "WEBHOOK_NETWORKS", "DISCORD_CLIENT_ID", "OIDC_ISSUER"])
def test_a_variable_that_cannot_work_is_named(monkeypatch, name):
    monkeypatch.setenv(name, "yes")
    with pytest.raises(ImproperlyConfigured, match=name):
        runpy.run_path(account_settings.__file__)
