"""A sign-in that ends, or changes, under a page that is open."""

import re
from html import unescape

import pytest
from django.contrib.sessions.models import Session
from django.test import Client

from league.reporting.models import Dispute
from tests.accounts.visitors import PASSWORD, Stranger
from tests.reporting.cast import account, report, status
from tests.support.factories import season
from tests.support.forms import Fields, Page

pytestmark = pytest.mark.django_db


@pytest.fixture
def bob():
    user = account("Bob")
    user.set_password(PASSWORD)
    user.save()
    return user


@pytest.fixture
def match():
    return report(season(), "Ada", "Ada>Bob")


def sign_in_link(page):
    return unescape(re.search(r'<a class="button primary" href="([^"]+)">Sign in', page.html)[1])


def post_signed_out(address, data, **headers):
    client = Client(headers={"Referer": "http://testserver/inbox/"})
    return Page(client, client.post(address, data, headers=headers, follow=True))


def test_confirm_leads_through_signing_in_to_a_confirmed_result(match, bob):
    page = post_signed_out(f"/matches/{match.pk}/confirm/", {"version": 1})
    page = page.press(login=bob.username, password=PASSWORD)
    assert ("has not been sent yet" in page.text, status(match)) == (True, "reported")
    assert ("Confirmed" in page.press().text, status(match)) == (True, "final")
    assert "no longer kept" in page.press().text


def test_a_reason_survives_signing_in(match, bob):
    page = post_signed_out(f"/matches/{match.pk}/contest/", {"reason": 'It was "11–9" <to me>', "version": 1})
    page.press(login=bob.username, password=PASSWORD).press()
    assert Dispute.objects.get().reason == 'It was "11–9" <to me>'


def test_a_kept_form_belongs_to_the_browser_that_sent_it(match, bob):
    sign_in = post_signed_out(f"/matches/{match.pk}/contest/", {"reason": "Private"}).url
    assert "no longer kept" in Stranger().visit(sign_in).press(login=bob.username, password=PASSWORD).text


def test_a_password_is_never_kept(bob):
    page = post_signed_out("/accounts/password/change/", {"oldpassword": PASSWORD, "password1": "new"})
    assert ("nothing was saved" in page.text, page.url) == (True, "/accounts/login/?next=%2Finbox%2F")
    assert not any(PASSWORD in str(each.get_decoded()) for each in Session.objects.all())


@pytest.mark.parametrize("address", ["/inbox/", "/admin/"])
def test_a_background_request_is_never_given_the_sign_in_page(client, address):
    response = client.get(address, headers={"HX-Request": "true", "Referer": "http://testserver/open/?tab=2"})
    page = Page(client, response)
    assert (page.status, sign_in_link(page)) == (401, "/accounts/login/?next=%2Fopen%2F%3Ftab%3D2")


@pytest.mark.parametrize(("origin", "is_offered"), [("http://testserver", True), ("http://example.org", False)])
def test_a_form_from_before_signing_in_is_offered_again_only_if_it_is_this_sites(match, bob, origin, is_offered):
    client, address = Client(enforce_csrf_checks=True), f"/matches/{match.pk}/confirm/"
    form = Page(client, client.get("/accounts/login/"))
    old = {"csrfmiddlewaretoken": Fields(form.html).values["csrfmiddlewaretoken"], "version": 1}
    form.press(login=bob.username, password=PASSWORD)
    page = Page(client, client.post(address, old, headers={"Origin": origin}))
    assert (page.status, "Carry on" in page.text, status(match)) == (403, is_offered, "reported")
    if is_offered:
        page.press()
        assert status(match) == "final"


def test_private_and_absent_addresses_alike_ask_for_sign_in_and_come_back(bob):
    hidden = season("hidden", visibility="private")
    hidden.organisers.add(bob)
    private, absent = (Stranger().visit(f"/competitions/{slug}/?q=A+b&party=X") for slug in ("hidden", "absent"))
    assert (private.status, private.html.replace("hidden%2F", "absent%2F")) == (404, absent.html)
    assert "Sign in to see this page" in private.text
    back = Stranger().visit(sign_in_link(private)).press(login=bob.username, password=PASSWORD)
    assert (back.status, back.url) == (200, "/competitions/hidden/?q=A+b&party=X")
