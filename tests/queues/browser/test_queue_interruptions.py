"""A queue's page that stays open while the queue, or the site, changes under it."""

import pytest
from django.test import Client
from playwright.sync_api import expect

from league.queues.models import Queue
from league.queues.rules import Wishes
from league.queues.services import setup, tickets
from league.queues.services.absence import excuse_absence
from league.reporting.services.reports import withdraw_report
from tests.queues.browser.test_queueing import PATIENCE, press, sees
from tests.queues.cast import drawn, join, playing, queue_for
from tests.reporting.cast import account, report
from tests.support.browser import assert_accessible, assert_fits
from tests.support.factories import player, season

pytestmark = pytest.mark.django_db(transaction=True)


@pytest.fixture
def ada(open_page, live_server, settings):
    settings.SITE_URL = live_server.url
    (client := Client()).force_login(account("Ada"))
    page, cookie = open_page(width=390, height=740), settings.SESSION_COOKIE_NAME
    page.context.add_cookies([{"name": cookie, "value": client.cookies[cookie].value, "url": live_server.url}])
    return page


def test_a_search_outlives_a_new_address_and_a_restart(ada, live_server):
    queue = queue_for(season(), team_size=1, settings={"accept_seconds": 600})
    join(queue, "Ada")
    ada.goto(live_server.url + queue.get_absolute_url())
    ada.get_by_text("Change what I am looking for").click()
    ada.get_by_text("More options").click()
    ada.get_by_label("Only players within").fill("75")

    queue.name, queue.slug = "Duels", "duels"
    setup.change_queue(queue, None)
    expect(ada.get_by_role("heading", name="Duels")).to_be_visible(timeout=PATIENCE)
    expect(ada.get_by_label("Only players within")).to_have_value("75")

    ada.route("**/live/*", lambda route: route.abort())
    expect(ada.locator(".request-notice")).not_to_be_empty(timeout=PATIENCE)
    # The browser's own error page would not come back to the queue.
    ada.get_by_role("button", name="Leave the queue").click()
    expect(ada.locator(".request-notice")).to_contain_text("Nothing was sent")
    join(queue, "Bob")
    drawn()
    excuse_absence()
    ada.unroute("**/live/*")
    sees(ada, "Match found!")
    expect(ada.locator(".request-notice")).to_be_empty()

    press(ada, "Decline")
    setup.delete_queue(Queue.objects.get(), None)
    sees(ada, "That queue has been deleted")


def test_a_withdrawn_result_is_offered_for_reporting_again(ada, live_server):
    ladder = season()
    playing(queue := queue_for(ladder, team_size=1), "Ada", "Bob")
    match = report(ladder, "Bob", "Bob>Ada")
    ada.goto(live_server.url + queue.get_absolute_url())
    sees(ada, "You lost")
    withdraw_report(match, account("Bob"))
    sees(ada, "The result was withdrawn")
    assert_fits(ada)
    assert_accessible(ada)
    ada.get_by_role("link", name="Report it again").click()
    expect(ada.get_by_label("Score", exact=True)).to_have_count(2)


def test_a_partys_link_leads_through_signing_in(open_page, live_server, settings):
    settings.SITE_URL = live_server.url
    private, user = season(visibility="private"), account("Ada")
    private.organisers.add(user)
    user.set_password("correct horse battery")
    user.save()
    queue = queue_for(private)
    code = tickets.join_party(queue, player("Bob"), Wishes()).code
    page = open_page(width=390, height=740)
    page.goto(f"{live_server.url}{queue.get_absolute_url()}?party={code}")
    page.get_by_role("main").get_by_role("link", name="Sign in").click()
    page.locator("[name=login]").fill(user.email)
    page.locator("[name=password]").fill("correct horse battery")
    page.locator("[name=password]").press("Enter")
    sees(page, "Play with Bob")


def test_a_match_can_be_accepted_while_the_site_is_too_busy_to_draw_the_page(ada, live_server):
    queue = queue_for(season(), team_size=1, settings={"accept_seconds": 600})
    join(queue, "Ada")
    ada.goto(live_server.url + queue.get_absolute_url())
    ada.route("**/pick-up/live/*", lambda route: route.fulfill(status=503, headers={"Retry-After": "8"}))
    expect(ada.locator(".timer")).not_to_have_text(ada.locator(".timer").inner_text())
    join(queue, "Bob")
    lobby = drawn()
    sees(ada, "A match is ready!")
    expect(ada.locator(".request-notice")).to_contain_text("will keep trying", timeout=PATIENCE)
    press(ada, "Accept")
    assert lobby.seats.get(player__name="Ada").answer == "accepted"
