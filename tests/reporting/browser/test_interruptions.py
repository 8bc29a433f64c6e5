"""Slow, broken and signed-out connections, under pages that are already open."""

import pytest
from django.contrib.sessions.models import Session
from django.utils import timezone
from playwright.sync_api import expect

from league.core.admin.pages import page_url
from league.core.models import Competition, Match
from league.infra.rate_limits import Limit
from league.reporting.services.reports import replace_reporting_link
from tests.reporting.cast import account, confirm, organiser, report, status
from tests.support.browser import assert_accessible, assert_fits
from tests.support.factories import play, player, season

pytestmark = pytest.mark.django_db(transaction=True)

FORM = "/competitions/ladder/report/"
PASSWORD = "correct horse battery"


@pytest.fixture
def ladder():
    ladder = season()
    play(ladder, "Ada>Bob", (11, 2))
    return ladder


def scan(phone, ladder):
    replace_reporting_link(ladder, organiser(ladder))
    return phone(None, f"/report/{ladder.report_token}/")


def press(page, name):
    page.get_by_role("button", name=name, exact=True).click()


def score(page, first, second):
    page.locator("#id_side1-score").fill(str(first))
    page.locator("#id_side2-score").fill(str(second))


def sign_in(page, user):
    user.set_password(PASSWORD)
    user.save()
    page.locator("[name=login]").fill(user.username)
    page.locator("[name=password]").fill(PASSWORD)
    press(page, "Sign in")


def notice(page):
    return page.locator(".request-notice")


def latest():
    match = Match.objects.latest("pk")
    return [(side.players, side.score) for side in match.sides]


def test_quick_taps_and_a_quick_send_all_count_on_a_slow_connection(phone, ladder):
    page = scan(phone, ladder)
    network = page.context.new_cdp_session(page)
    network.send("Network.enable")
    slow = {"offline": False, "latency": 700, "downloadThroughput": -1, "uploadThroughput": -1}
    network.send("Network.emulateNetworkConditions", slow)
    press(page, "Bob")
    press(page, "Ada")
    score(page, 11, 7)
    page.get_by_role("button", name="Send the result").dblclick()
    expect(page.get_by_text("The result is in: Bob beat Ada 11–7")).to_be_visible(timeout=15_000)
    assert Match.objects.count() == 2


def test_taps_and_a_send_made_offline_go_through_once_the_connection_is_back(phone, ladder):
    page = phone(account("Ada"), FORM)
    page.context.set_offline(True)
    press(page, "Bob")
    expect(notice(page)).to_contain_text("You are offline")
    assert_fits(page)
    assert_accessible(page)
    page.context.set_offline(False)
    score(page, 11, 7)
    expect(notice(page)).to_be_empty()

    page.context.set_offline(True)
    press(page, "Send the result")
    expect(notice(page)).to_contain_text("What you entered is kept")
    page.context.set_offline(False)
    expect(page.get_by_text("waits to be confirmed")).to_be_visible()
    assert latest() == [((player("Ada").pk,), 11), ((player("Bob").pk,), 7)]


def test_the_form_outlasts_a_busy_site_and_says_when_its_code_is_replaced(phone, ladder, monkeypatch):
    page = scan(phone, ladder)
    page.route("**/report/**", lambda route: route.fulfill(status=503, headers={"Retry-After": "1"}), times=1)
    press(page, "Ada")
    expect(notice(page)).to_contain_text("not answering")
    expect(page.get_by_role("button", name="Remove Ada")).to_be_visible()

    with monkeypatch.context() as patch:
        patch.setattr("league.reporting.views.qr_code.LINK_VISITS", Limit("visits", 0, 3600))
        press(page, "Bob")
        expect(notice(page)).to_contain_text("too many in a short time")
    press(page, "Try now")
    score(page, 11, 7)
    expect(page.locator(".changes .change")).to_have_count(2)

    replace_reporting_link(ladder, ladder.organisers.get())
    press(page, "Send the result")
    expect(notice(page)).to_contain_text("This QR code has been replaced")
    expect(page.locator("#id_side1-score")).to_have_value("11")
    assert Match.objects.count() == 1
    press(page, "Close")
    expect(notice(page)).to_be_hidden()
    press(page, "Send the result")
    expect(notice(page)).to_be_visible()


def test_a_second_phone_is_asked_and_a_half_typed_date_is_not_sent_as_empty(phone, ladder):
    page = scan(phone, ladder)
    press(page, "Ada")
    press(page, "Bob")
    score(page, 11, 2)
    page.get_by_text("Played earlier").click()
    page.get_by_label("When").press_sequentially("01")
    press(page, "No, send another match")
    expect(page.get_by_label("When")).to_be_focused()
    assert_accessible(page)
    assert Match.objects.count() == 1

    page.get_by_label("When").fill(str(timezone.localdate()))
    press(page, "No, send another match")
    page.get_by_role("link", name="Withdraw").click()
    press(page, "Withdraw the report")
    expect(page.get_by_text("has been withdrawn")).to_be_visible()
    assert Match.objects.latest("pk").status == "void"


def test_an_ordinary_form_stays_on_the_screen_while_offline(phone, ladder):
    match = report(ladder, "Ada", "Ada>Bob")
    page = phone(account("Bob"), match.get_absolute_url())
    page.get_by_text("This is not right").click()
    page.get_by_label("What is wrong with it?").fill("I won")
    page.context.set_offline(True)
    press(page, "Contest the result")
    expect(notice(page)).to_contain_text("Nothing was sent")
    page.context.set_offline(False)
    press(page, "Contest the result")
    expect(page.get_by_text("You wrote: I won")).to_be_visible()


def test_an_organiser_whose_session_ends_signs_in_and_finds_the_match_as_typed(phone, ladder):
    user = organiser(ladder)
    page = phone(user, page_url(ladder, "enter_match"))
    Session.objects.all().delete()
    page.locator("#id_side1-1-name").fill("Bob")
    page.locator("#id_side2-1-name").fill("Ada")
    with page.expect_response(lambda response: "side2-score=7" in (response.request.post_data or "")):
        score(page, 11, 7)
    expect(notice(page)).to_contain_text("You have been signed out")
    expect(page.locator("#preview [name=password]")).to_have_count(0)
    notice(page).get_by_role("link", name="Sign in").click()
    sign_in(page, user)
    press(page, "Carry on with it")
    press(page, "Save the match")
    expect(page.get_by_text("The match has been saved")).to_be_visible()
    assert latest() == [((player("Bob").pk,), 11), ((player("Ada").pk,), 7)]


def test_a_report_is_sent_after_signing_in_again_in_another_tab(phone, ladder, live_server):
    user = account("Ada")
    page = phone(user, FORM)
    press(page, "Bob")
    score(page, 11, 7)
    expect(page.locator(".changes .change")).to_have_count(2)
    Session.objects.all().delete()
    press(page, "Send the result")
    expect(notice(page)).to_contain_text("You have been signed out")

    other = page.context.new_page()
    other.goto(live_server.url + "/accounts/login/")
    sign_in(other, user)
    expect(other.get_by_role("link", name="Account")).to_be_visible()
    press(page, "Send the result")
    expect(page.get_by_text("waits to be confirmed")).to_be_visible()


def test_an_edit_that_the_opponents_confirmation_overtook_says_so(phone, ladder):
    match = report(ladder, "Ada", "Ada>Bob", (11, 9))
    page = phone(account("Ada"), f"/matches/{match.pk}/edit/")
    confirm(match, "Bob")
    page.locator("#id_side2-score").fill("8")
    expect(page.locator(".message.error")).to_contain_text("This result has been confirmed. You can no longer edit")
    assert (page.url.endswith(match.get_absolute_url()), status(match)) == (True, "final")


def test_a_tv_rides_out_an_outage_and_goes_blank_once_it_is_shut_out(phone, ladder, monkeypatch):
    monkeypatch.setattr("league.core.views.standings.TV_SECONDS", 1)
    page = phone(None, "/competitions/ladder/tv/")
    page.route("**/tv/**", lambda route: route.abort(), times=1)
    expect(notice(page)).to_contain_text("may be out of date")
    expect(page.locator("main")).to_contain_text("Ada")
    expect(notice(page)).to_be_empty()

    Competition.objects.update(visibility="private")
    expect(notice(page)).to_contain_text("it may have been replaced")
    expect(page.locator("main")).to_be_empty()
