"""A real service worker, under a site that the test can take away."""

import time
from datetime import timedelta

import pytest
from django.contrib.sessions.models import Session
from django.test import Client
from django.utils import timezone
from playwright.sync_api import expect

from league.core.models import Match
from tests.reporting.browser.test_interruptions import press, score, sign_in
from tests.reporting.cast import FORM, account, report
from tests.support.browser import assert_accessible, assert_fits
from tests.support.factories import play, season
from tests.tournaments.building import round_robin

pytestmark = pytest.mark.django_db(transaction=True)


@pytest.fixture
def app(phone):
    """Ada's phone, once it has its blank forms."""
    play(season(), "Ada>Bob", (11, 2), timezone.now() - timedelta(days=1))

    def app():
        page = phone(account("Ada"), "/", service_workers="allow")
        page.context.on("dialog", lambda dialog: dialog.accept())
        wait_until_kept(page, ["forms"])
        return page

    return app


def wait_until_kept(page, expected):
    for _ in range(200):
        found = sorted(page.evaluate("async () => (await device.all()).map(each => each.state ?? each.key)"))
        if found == expected:
            return
        time.sleep(0.05)
    assert found == expected


def listed(page):
    return page.locator("#waiting")


def enter(page, first, second):
    press(page, "Ladder")
    page.get_by_label("Add to side 2").select_option(label="Bob")
    score(page, first, second)
    press(page, "Keep the result")
    expect(page.locator("#blank")).to_be_empty()


def test_results_entered_in_a_sports_hall_outlast_the_tab_and_are_sent_once(app, live_server):
    league = round_robin(["Ada", "Cy"])
    page = app()
    context = page.context
    context.set_offline(True)
    page.goto(live_server.url)
    enter(page, 11, 7)
    enter(page, 11, "")
    press(page, league.name)
    page.get_by_label("Which match was it?").select_option(index=1)
    score(page, 3, 1)
    expect(listed(page)).to_contain_text("Ada – Bob 11–7")
    assert_fits(page)
    assert_accessible(page)
    press(page, "Keep the result")
    expect(listed(page).get_by_role("button", name="Discard")).to_have_count(3)
    page.close()
    report(league, "Cy", "Ada=Cy", (2, 2))

    context.set_offline(False)
    tabs = context.new_page(), context.new_page()
    for page in tabs:
        page.goto(live_server.url, wait_until="commit")
    expect(listed(page).get_by_text("Not accepted")).to_have_count(2)
    expect(listed(page)).to_contain_text("This match has a result already")
    assert Match.objects.filter(competition__slug="ladder", status="reported").count() == 1

    listed(page).get_by_role("button", name="Discard").last.click()
    expect(listed(page).get_by_text("Not accepted")).to_have_count(1)
    press(page, "Open it in the form")
    expect(page.locator("#id_side1-score")).to_have_value("11")
    expect(page.locator("#id_played_at_1")).not_to_be_empty()
    page.locator("#id_side2-score").fill("9")
    press(page, "Send the result")
    expect(page.get_by_text("waits to be confirmed")).to_be_visible()
    wait_until_kept(page, ["forms"])


def test_a_lost_answer_is_not_a_second_result_and_nothing_is_left_for_the_next_person(app, live_server):
    page = app()
    page.goto(live_server.url + FORM)
    press(page, "Bob")
    score(page, 11, 7)
    expect(page.locator(".changes .change")).to_have_count(2)
    page.route(f"**{FORM}", lambda route: (route.fetch(), route.abort()), times=1)
    press(page, "Send the result")
    expect(listed(page)).to_contain_text("It has been sent. Ada beat Bob 11–7")
    assert Match.objects.count() == 2

    page.goto(live_server.url + FORM)
    page.context.set_offline(True)
    press(page, "Bob")
    page.get_by_role("link", name="No signal?").click()
    enter(page, 11, 5)
    Session.objects.all().delete()
    page.context.set_offline(False)
    page.get_by_role("link", name="Sign in").click()
    expect(listed(page)).to_contain_text("has been signed out")
    expect(listed(page)).not_to_contain_text("Ada")
    wait_until_kept(page, ["waiting"])
    sign_in(page, account("Bob"))
    page.get_by_role("link", name="Account").click()
    wait_until_kept(page, ["forms"])
    assert Match.objects.count() == 2

    press(page, "Sign out")
    expect(page.get_by_role("link", name="Sign in").first).to_be_visible()
    wait_until_kept(page, [])
    cached = page.evaluate("async () => (await (await caches.open('offline')).keys()).map(each => each.url)")
    assert [each for each in cached if each.endswith("/")] == [f"{live_server.url}/offline/"]


def test_the_service_worker_sends_a_result_while_no_page_of_the_site_is_open(app, live_server):
    page = app()
    assert page.context.new_cdp_session(page).send("Page.getAppManifest")["errors"] == []
    page.context.set_offline(True)
    page.goto(live_server.url)
    enter(page, 11, 7)
    page.goto("about:blank")
    page.context.set_offline(False)
    devtools = page.context.new_cdp_session(page)
    devtools.send("ServiceWorker.enable")
    sync = {"origin": live_server.url, "registrationId": "0", "tag": "results", "lastChance": False}
    devtools.send("ServiceWorker.dispatchSyncEvent", sync)
    [worker] = page.context.service_workers
    wait_until_kept(worker, ["forms", "sent"])
    assert Match.objects.count() == 2


def test_back_does_not_show_a_private_page_once_its_reader_has_signed_out(phone):
    season(visibility="private", name="Hush").guests.add(account("Ada"))
    page = phone(account("Ada"), "/competitions/ladder/")
    expect(page.locator("h1")).to_have_text("Hush")
    Session.objects.all().delete()
    # Playwright switches off the cache that sends this.
    page.evaluate("dispatchEvent(new PageTransitionEvent('pageshow', { persisted: true }))")
    expect(page.locator("h1")).to_have_text("Sign in to see this page")


def test_a_page_that_is_still_trying_does_not_send_it_as_whoever_has_signed_in_since(phone, live_server):
    play(season(), "Ada>Bob", (11, 2), timezone.now() - timedelta(days=1))
    page = phone(account("Ada"), FORM)
    press(page, "Bob")
    score(page, 11, 7)
    expect(page.locator(".changes .change")).to_have_count(2)
    page.route(f"**{FORM}", lambda route: route.fulfill(status=503, headers={"Retry-After": "60"}), times=1)
    press(page, "Send the result")
    expect(listed(page)).to_contain_text("Kept, and waiting")
    (bob := Client()).force_login(account("Bob"))
    page.context.add_cookies([{"name": "sessionid", "value": bob.session.session_key, "url": live_server.url}])
    with page.expect_response(f"**{FORM}") as retry:
        page.locator(".request-notice button").click()
    assert (retry.value.status, Match.objects.count()) == (403, 1)
